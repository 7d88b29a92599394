// A quiz's options become buttons. A choice shows what the folded answer says about that option.
document.querySelectorAll("#quiz > ul:has(+ details)").forEach((list, index) => {
  const item = Progress.question(Progress.chapter, index + 1);
  const letterOf = (option) => option.querySelector("strong").textContent[0];
  const reasons = new Map([...list.nextElementSibling.querySelectorAll("li > p")].map((p) => [letterOf(p), p]));
  const isRight = (letter) => reasons.get(letter).textContent.startsWith(`${letter}) Right`);

  const feedback = element("p", { className: "feedback", role: "status" });
  const buttons = [...list.querySelectorAll("li > p")].map((option) => {
    const button = element("button", { type: "button", value: letterOf(option) });
    button.append(...option.childNodes);
    option.replaceWith(button);
    button.addEventListener("click", () => {
      Progress.save(item, { choice: button.value, isRight: isRight(button.value) });
      show(button.value);
    });
    return button;
  });
  list.classList.add("options");
  list.after(feedback);

  function show(choice) {
    buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === choice));
    feedback.replaceChildren();
    if (!reasons.has(choice)) return;
    const [, ...reason] = reasons.get(choice).cloneNode(true).childNodes;
    feedback.append(isRight(choice) ? "" : "Not this one.", ...reason);
    list.dataset.outcome = feedback.dataset.outcome = isRight(choice) ? "right" : "wrong";
  }

  Progress.watch(item, ({ choice }) => show(choice));
});
