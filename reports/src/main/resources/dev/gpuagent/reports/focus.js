// Keeps the focus on the screen, unless the reader has scrolled away from it.
let focusInView = false;

function noteFocus() {
  const { top, bottom } = document.activeElement.getBoundingClientRect();
  focusInView = bottom > 0 && top < innerHeight && document.activeElement !== document.body;
}

// The focus alone scrolls too little or too far, and not at all if the element has it already.
function focusOn(element) {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
  noteFocus();
}

function keepingFocusInView(redraw) {
  const wasInView = focusInView;
  redraw();
  if (wasInView && document.activeElement !== document.body) focusOn(document.activeElement);
}

// A resize has moved everything by the time that the page hears of it.
d3.select(document).on("scroll focusin", noteFocus);
