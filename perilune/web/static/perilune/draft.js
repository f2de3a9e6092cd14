// Keeps what is typed in this browser, so that an expired login or a closed tab loses nothing.
(() => {
  const form = document.getElementById("entry");
  if (!form) return;
  const key = form.dataset.draft;
  const notice = document.getElementById("restored");
  const fields = [...form.elements].filter((field) => field.name && field.type !== "hidden");
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const typed = () => JSON.stringify(Object.fromEntries(fields.map((field) => [field.name, field[property(field)]])));

  // A form that the server sent back with errors already holds the latest text.
  const saved = "returned" in form.dataset ? null : localStorage.getItem(key);
  if (saved && saved !== typed()) {
    const values = JSON.parse(saved);
    for (const field of fields) if (field.name in values) field[property(field)] = values[field.name];
    notice.hidden = false;
  }

  form.addEventListener("input", () => localStorage.setItem(key, typed()));
  document.getElementById("discard").addEventListener("click", () => {
    form.reset();
    form.dispatchEvent(new Event("input"));
    localStorage.removeItem(key);
    notice.hidden = true;
  });
})();
