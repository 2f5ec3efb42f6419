// Counts down every `time.countdown`, by the server's clock, since a visitor's may be wrong.

const ahead = document.querySelector("[data-now]").dataset.now * 1000 - Date.now();

export function millisecondsUntil(moment) {
  return Date.parse(moment) - Date.now() - ahead;
}

// With units, since "04:57" would read as a time of day.
function spelled(seconds) {
  if (seconds <= 0) return "Due";
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(seconds / unit));
  if (days) return `${days}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  if (minutes) return `${minutes}m ${seconds % 60}s`;
  return `${seconds}s`;
}

export function count() {
  for (const element of document.querySelectorAll("time.countdown")) {
    element.textContent = spelled(Math.ceil(millisecondsUntil(element.dateTime) / 1000));
  }
}

count();
setInterval(count, 250);
