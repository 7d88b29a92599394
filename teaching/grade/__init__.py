"""The grader of the assignment. See teaching/grading.md."""
