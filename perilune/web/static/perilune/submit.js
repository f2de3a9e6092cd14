// Counts each description as the server does, and tallies the copies that are described.
const form = document.getElementById("entry");

function lengthOf(text) {
  return [...text.normalize("NFC").trim()].length;
}

function refresh() {
  const limit = Number(form.dataset.limit);
  const cards = form.querySelectorAll(".copy");
  let described = 0;
  for (const card of cards) {
    const noRule = card.querySelector("[role=switch]").checked;
    let characters = 0;
    for (const box of card.querySelectorAll("textarea")) {
      const length = lengthOf(box.value);
      const over = length > limit && !noRule;
      const count = document.getElementById(`count-${box.id}`);
      count.textContent = `${length} / ${limit}`;
      count.classList.toggle("over", over);
      box.setAttribute("aria-invalid", over);
      box.setCustomValidity(over ? `Shorten this to ${limit} characters.` : "");
      characters += length;
    }
    if (characters && !noRule) described += 1;
  }
  document.getElementById("tally").textContent = `${described} of ${cards.length} described`;
}

if (form) {
  form.addEventListener("input", refresh);
  window.addEventListener("pageshow", refresh);
  refresh();
}
