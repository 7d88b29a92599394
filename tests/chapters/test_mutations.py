"""Every check refuses every small, mechanical change to its solution. No chapter is run."""

import ast
import copy
import re
import runpy
import warnings
from pathlib import Path

import pytest

import utils
from tools.notebooks import CHAPTERS, exercises, read

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
}
OPPOSITES = {"min": "max", "argmin": "argmax", "sum": "mean", "any": "all", "std": "var"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def off_by_one(node):
    return [ast.BinOp(node, sign(), ast.Constant(1)) for sign in (ast.Add, ast.Sub)]


def slips(node):
    """What a student might have written in place of this node."""
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.BinOp(left, operator, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(operator), []))
            yield from (left, right)
        case ast.Compare(ops=[operator]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(operator), []))
        case ast.Slice(lower, upper):
            for end, bound in {"lower": lower, "upper": upper}.items():
                if bound and not isinstance(bound, ast.Constant):
                    yield from (changed(node, **{end: other}) for other in off_by_one(bound))
            if upper and not lower:
                for end in (upper, *off_by_one(upper)):
                    yield changed(node, lower=ast.Constant(1), upper=end)
        case ast.Call(func=ast.Name("len")):
            yield from off_by_one(node)
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield changed(node, id=OPPOSITES[name])
        case ast.Assign(targets=[ast.Subscript()]) | ast.If():
            yield ast.Pass()


def mutants(node):
    """The tree with one slip in it, for every slip at every place."""
    yield from slips(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (changed(node, **{field: other}) for other in mutants(value))
        for i, child in enumerate(value if isinstance(value, list) else []):
            for other in mutants(child) if isinstance(child, ast.AST) else ():
                yield changed(node, **{field: [*value[:i], other, *value[i + 1 :]]})


def definitions(source):
    """The statements that take no time: imports, functions and names for literal values."""
    for statement in ast.parse(re.sub(r"^[%!].*", "", source, flags=re.M)).body:
        match statement:
            case ast.FunctionDef(args=args) if ast.Name in map(type, args.defaults):
                pass  # its default is data that is not loaded here
            case ast.Import() | ast.ImportFrom() | ast.FunctionDef():
                yield statement
            case ast.Assign([ast.Name()], ast.Constant()):
                yield statement


def cases():
    for path in CHAPTERS:
        number, notebook = int(path.name[:2]), read(path)
        for exercise in exercises(notebook):
            yield pytest.param(number, notebook, exercise, id=exercise.name)


every_exercise = pytest.mark.parametrize(("number", "notebook", "exercise"), list(cases()))


@pytest.fixture
def verdict(notebook, exercise, capsys):
    """What the check says after the solution, with one of its functions defined anew."""
    variables = {"utils": utils}
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    for source in [*code[: code.index(exercise.check)], exercise.solution]:
        for statement in definitions(source):
            exec(ast.unparse(statement), variables)

    def judge(function):
        scope = dict(variables)
        with warnings.catch_warnings(action="ignore"):
            exec(f"{ast.unparse(function)}\n{exercise.check}", scope)
        return capsys.readouterr().out.partition(f"Exercise {exercise.name}: ")[2].strip()

    return judge


def functions(source):
    return [node for node in definitions(source) if isinstance(node, ast.FunctionDef)]


@every_exercise
def test_a_check_refuses_every_mutant_that_is_not_listed_as_harmless(verdict, number, exercise):
    claims = runpy.run_path(str(Path(__file__).with_name(f"test_chapter{number}.py")))
    accepted = []
    for function in functions(exercise.solution):
        assert verdict(function) == "correct."
        lines = ast.unparse(function).splitlines()
        for mutant in mutants(function):
            is_starter = ast.unparse(mutant) in ast.unparse(ast.parse(exercise.starter))
            if not is_starter and not verdict(mutant).startswith("not yet."):
                accepted += set(ast.unparse(mutant).splitlines()) - set(lines)
    harmless = claims.get("HARMLESS", {}).get(exercise.name, [])
    missed = [line for line in accepted if not any(part in line for part in harmless)]
    assert not missed, "\n".join(missed)
    assert all(any(part in line for line in accepted) for part in harmless)


@every_exercise
def test_an_edit_that_leaves_the_bug_in_counts_as_a_try(verdict, number, exercise):
    for function in functions(exercise.starter):
        is_checked = function.name in re.findall(r"\w+", exercise.check)  # and not a toy model
        if is_checked and "..." not in ast.unparse(function):
            assert verdict(function) == "not tried yet."
            function.body.insert(0, ast.parse("attempt = 1").body[0])
            assert verdict(function).startswith("not yet.")
