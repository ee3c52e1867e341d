// The overview's buckets, drawn. Both charts stretch to their box, so their labels are outside.

import { h, svg } from './dom.js';
import { clock, count, duration, moment } from './format.js';

const WIDTH = 10;
const HEIGHT = 100;

export function outcomeChart(buckets) {
  const top = roundUp(
    Math.max(...buckets.map((bucket) => bucket.committed + bucket.no_op + bucket.aborted)),
  );
  const bars = buckets.map((bucket, i) => {
    let y = HEIGHT;
    return ['committed', 'no_op', 'aborted'].map((outcome) => {
      const height = (bucket[outcome] / top) * HEIGHT;
      y -= height;
      return (
        height > 0 && svg('rect', { class: outcome, x: i * WIDTH + 1, width: WIDTH - 2, y, height })
      );
    });
  });
  return chart(
    'Outcomes over time',
    buckets,
    bars,
    [top, top / 2, 0].map(count),
    { committed: 'committed', no_op: 'no-op', aborted: 'aborted' },
    (bucket) => `${bucket.committed} committed, ${bucket.no_op} no-op, ${bucket.aborted} aborted`,
  );
}

export function latencyChart(buckets) {
  const top = roundUp(Math.max(...buckets.map((bucket) => bucket.p95_millis ?? 0)));
  const line = (series) => {
    let joined = false;
    const d = buckets
      .map((bucket, i) => {
        const millis = bucket[`${series}_millis`];
        // A bucket without writes is a gap and not a zero. "h0" shows a point that stands alone.
        const segment =
          millis === null
            ? ''
            : `${joined ? 'L' : 'M'}${(i + 0.5) * WIDTH} ${HEIGHT - (millis / top) * HEIGHT}h0`;
        joined = millis !== null;
        return segment;
      })
      .join('');
    return [
      svg('path', { class: series, d }),
      svg('path', { class: `${series} points`, d: d.replaceAll('L', 'M') }),
    ];
  };
  return chart(
    'Latency over time',
    buckets,
    [line('p95'), line('median')],
    [duration(top), duration(top / 2), '0'],
    { median: 'median', p95: '95th percentile' },
    (bucket) =>
      bucket.median_millis === null
        ? 'no writes'
        : `median ${duration(bucket.median_millis)}, 95th percentile ${duration(bucket.p95_millis)}`,
  );
}

function chart(label, buckets, marks, scale, legend, describe) {
  const long = Date.parse(buckets.at(-1).start) - Date.parse(buckets[0].start) > 12 * 3_600_000;
  const tick = (i) =>
    long ? moment(buckets[i].start).slice(5, 16) : clock(buckets[i].start).slice(0, 5);
  const viewBox = `0 0 ${buckets.length * WIDTH} ${HEIGHT}`;
  return h(
    'figure',
    { class: 'chart' },
    h(
      'div',
      { class: 'scale' },
      scale.map((text) => h('span', {}, text)),
    ),
    svg(
      'svg',
      { viewBox, preserveAspectRatio: 'none', role: 'img', 'aria-label': label },
      [0, HEIGHT / 2, HEIGHT].map((y) =>
        svg('line', { x1: 0, x2: buckets.length * WIDTH, y1: y, y2: y }),
      ),
      marks,
      buckets.map((bucket, i) =>
        svg(
          'rect',
          { class: 'hover', x: i * WIDTH, width: WIDTH, y: 0, height: HEIGHT },
          svg('title', {}, `${moment(bucket.start)}: ${describe(bucket)}`),
        ),
      ),
    ),
    h(
      'div',
      { class: 'ticks' },
      [0, buckets.length >> 1].map((i) => h('span', {}, tick(i))),
      h('span', {}, 'now'),
    ),
    h(
      'figcaption',
      {},
      Object.entries(legend).map(([series, text]) => h('span', { class: series }, text)),
    ),
  );
}

/** The least round number that holds the value and has a whole half. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 4, 6, 8, 10].map((times) => times * unit).find((top) => top >= value);
}
