// The first click of a double click may redraw the page, and leave another row's button under the pointer.
// So the second does nothing. Pagination and steppers are meant to be clicked in quick succession, and are left alone.
window.singleClick ??= (event) => {
  if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton, .stDownloadButton, .stCheckbox")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
};
document.addEventListener("click", window.singleClick, true);
