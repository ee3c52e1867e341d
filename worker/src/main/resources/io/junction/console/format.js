// Numbers and times in words.

export const count = (number) => number.toLocaleString('en-US');

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function duration(millis) {
  const seconds = Math.max(0, millis) / 1000;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

/** In seconds, longest first. */
export const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };

/** A setting such as a retention, exactly, in the longest unit that divides it. */
export function period(seconds) {
  const [unit, length] = Object.entries(UNITS).find(([, size]) => seconds % size === 0);
  return plural(seconds / length, unit);
}

export function bytes(number) {
  if (number < 1024) return plural(number, 'byte');
  const power = Math.min(4, Math.floor(Math.log2(number) / 10));
  return `${Number((number / 1024 ** power).toFixed(1))} ${'KMGT'[power - 1]}iB`;
}

export const between = (from, to) => duration(Date.parse(to) - Date.parse(from));

/** How old something is, in whole seconds at the finest. */
export const age = (instant, now) =>
  duration(Math.max(1, Math.round((Date.parse(now) - Date.parse(instant)) / 1000)) * 1000);

const two = (number) => String(number).padStart(2, '0');

/** The date in the browser's time zone, as ISO 8601 writes it. */
export function day(instant) {
  const date = new Date(instant);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

export function clock(instant) {
  const date = new Date(instant);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(':');
}

export const moment = (instant) => `${day(instant)} ${clock(instant)}`;
