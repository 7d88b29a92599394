// Whatever scrolls sideways must be reachable by keyboard, also after its fold has been opened.
addEventListener("DOMContentLoaded", () => {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) target.tabIndex = target.scrollWidth > target.clientWidth ? 0 : -1;
  });
  const boxes = "article :is(pre, div.math, .output, .pst-scrollable-table-container)";
  document.querySelectorAll(boxes).forEach((box) => observer.observe(box));
});
