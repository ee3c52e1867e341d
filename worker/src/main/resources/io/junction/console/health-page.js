// Health at a glance. It refreshes itself while its tab is in view, unless it is paused.

import { get, pause, withQuery } from './api.js';
import { whyWaiting } from './card.js';
import { latencyChart, outcomeChart } from './charts.js';
import { fill, h } from './dom.js';
import { age, clock, count, duration, moment, plural } from './format.js';
import {
  button,
  choices,
  empty,
  failure,
  heading,
  href,
  loading,
  notice,
  panel,
  statementLink,
  table,
  tableLink,
  tile,
  time,
  who,
} from './parts.js';
import { session } from './session.js';

const WINDOWS = { 900: '15 min', 3600: '1 h', 21600: '6 h', 86400: '24 h', 604800: '7 days' };
const REFRESH_MILLIS = 5000;
const RATIFY_FIGURES = {
  settled: (n) => `${count(n)} settled`,
  left_open: (n) => `${count(n)} left open`,
};
const CENSUS_FIGURES = {
  matched: (n) => `${count(n)} matched`,
  orphans: (n) => plural(n, 'orphan'),
  phantoms: (n) => plural(n, 'phantom'),
};

export function healthPage({ window: seconds = '3600' }, signal) {
  const updated = h('span', { class: 'muted' });
  const trouble = h('div', {});
  const glance = h('div', { class: 'stack' }, panel(null, loading()));
  const numbers = h('div', {});
  const inNumbers = h(
    'details',
    { class: 'panel', hidden: true },
    h('summary', {}, 'The charts in numbers'),
    numbers,
  );

  // Each refresh costs a screen reader its place.
  let paused = false;
  const toggle = button('Pause', () => {
    paused = !paused;
    fill(toggle, paused ? 'Resume' : 'Pause');
    if (!paused) refresh();
  });
  let reported;

  async function refresh() {
    try {
      const overview = await get(withQuery('/v1/overview', { window_seconds: seconds }), signal);
      fill(updated, `As of ${clock(overview.at)}`);
      fill(trouble);
      reported = null;
      fill(glance, view(overview));
      fill(numbers, bucketTable(overview.buckets));
      inNumbers.hidden = false;
    } catch (error) {
      // Figures from before stay, under the time at which they were true.
      if (error.message !== reported) fill(trouble, failure(error, refresh));
      reported = error.message;
      if (inNumbers.hidden) fill(glance);
    }
  }

  (async () => {
    await refresh();
    for (;;) {
      // A long window costs the database more and changes less.
      await pause(Math.max(REFRESH_MILLIS, Number(seconds) / 10 || 0), signal);
      if (!document.hidden && !paused) await refresh();
    }
  })().catch((error) => signal.aborted || reportError(error));

  const windows = choices(
    'Window',
    Object.entries(WINDOWS).map(([value, label]) => [
      label,
      href('health', { window: value }),
      value === seconds,
    ]),
  );
  return [heading('Health', updated, toggle, windows), trouble, glance, inNumbers];
}

function view(overview) {
  const { at, total, buckets, open, open_count: openCount, ratify, census } = overview;
  const closed = total.committed + total.no_op + total.aborted;
  const quiet = () =>
    empty('No write ended in this window', 'Choose a longer one, or run a write.');
  return [
    ratify?.breaker_tripped &&
      notice(
        'bad',
        "Ratify's abort breaker is tripped",
        'Aborts that rest on absence are held. Look at `junction ratify`, then apply it by hand.',
      ),
    h(
      'div',
      { class: 'tiles' },
      tile('Committed', count(total.committed), `and ${plural(total.no_op, 'no-op')}`),
      tile(
        'Aborted',
        count(total.aborted),
        closed
          ? `${((100 * total.aborted) / closed).toFixed(1)}% of ${plural(closed, 'write')}`
          : 'of no writes',
      ),
      tile(
        'Median latency',
        total.median_millis === null ? '–' : duration(total.median_millis),
        total.p95_millis === null
          ? 'nothing to measure'
          : `95% within ${duration(total.p95_millis)}`,
      ),
      tile(
        'Open now',
        count(openCount),
        open.length ? `the oldest for ${age(open[0].created_at, at)}` : 'all are settled',
        open.length && 'warn',
      ),
      upkeepTile('Last ratify', ratify, at, RATIFY_FIGURES, ratify?.left_open),
      upkeepTile('Last census', census, at, CENSUS_FIGURES, census?.orphans || census?.phantoms),
    ),
    h(
      'div',
      { class: 'pair' },
      panel('Outcomes', closed ? outcomeChart(buckets) : quiet()),
      panel(
        'Latency, from opening to closing',
        total.median_millis === null
          ? empty('Nothing to measure', 'Latency is that of the writes that Junction ran itself.')
          : latencyChart(buckets),
      ),
    ),
    panel(
      'Open entries, oldest first',
      open.length
        ? openTable(open, at)
        : empty(
            'Nothing is open',
            session.admin
              ? 'Every write has its outcome.'
              : 'Every write that you may see has its outcome.',
          ),
      openCount > open.length &&
        h(
          'div',
          { class: 'foot' },
          h(
            'a',
            { href: href('history', { outcome: 'open' }) },
            `All ${count(openCount)} in History`,
          ),
        ),
    ),
  ];
}

/** Junction leaves out the figures that this viewer may not see. */
function upkeepTile(name, last, now, words, worrying) {
  if (!last) return tile(name, '–', 'has not run yet');
  const figures = Object.entries(words)
    .filter(([figure]) => last[figure] !== null)
    .map(([figure, say]) => say(last[figure]));
  return tile(
    name,
    time(last.at, `${age(last.at, now)} ago`),
    figures.join(', ') || 'an admin sees its findings',
    worrying && 'warn',
  );
}

const openTable = (open, now) =>
  table(
    'Open entries',
    ['Age', 'Write', 'Table', 'By', 'Why it is open'],
    open.map((statement) => [
      time(statement.created_at, age(statement.created_at, now)),
      statementLink(statement.id, statement.verb),
      tableLink(statement),
      who(statement),
      h(
        'span',
        { class: 'why' },
        statement.waiting
          ? [
              h('span', { class: 'badge warn' }, statement.waiting.reason),
              ' ',
              whyWaiting(statement.waiting),
            ]
          : [
              h('span', { class: 'badge info' }, 'running'),
              ` It is at the step ${statement.step}.`,
            ],
      ),
    ]),
  );

const bucketTable = (buckets) =>
  table(
    'Buckets',
    ['From', 'Committed', 'No-op', 'Aborted', 'Median', '95th percentile'],
    buckets
      .filter((bucket) => bucket.committed + bucket.no_op + bucket.aborted > 0)
      .reverse()
      .map((bucket) =>
        [
          moment(bucket.start),
          [bucket.committed, bucket.no_op, bucket.aborted].map(count),
          [bucket.median_millis, bucket.p95_millis].map((millis) =>
            millis === null ? '–' : duration(millis),
          ),
        ].flat(),
      ),
  );
