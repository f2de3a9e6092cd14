// What every page does: local times, countdowns and quiet refreshes.
const localTime = new Intl.DateTimeFormat(undefined, {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time:not([title])")) {
    time.title = time.textContent;
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

function startCountdown(element) {
  const end = Date.now() + 1000 * Number(element.dataset.seconds);
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const tick = () => {
    const left = Math.max(0, (end - Date.now()) / 1000);
    const days = Math.floor(left / 86400);
    const clock = `${two((left / 3600) % 24)}:${two((left / 60) % 60)}:${two(left % 60)}`;
    element.textContent = days ? `${days} day${days > 1 ? "s" : ""} ${clock}` : clock;
  };
  tick();
  setInterval(tick, 1000);
}

showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);
document.querySelectorAll(".countdown").forEach(startCountdown);

// A refresh that brings nothing new leaves the page alone, and with it any selected text.
let lastRefresh;
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.serverResponse === lastRefresh) detail.shouldSwap = false;
  lastRefresh = detail.serverResponse;
});

// Only the server's word that the entry is stored ends a draft.
const sent = document.querySelector(".sent-draft") && document.querySelector("[data-sent-draft]");
if (sent) localStorage.removeItem(sent.dataset.sentDraft);
