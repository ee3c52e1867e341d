// The options that say how a file is read, by their names in the API.

const NONE = { none: 'none' };

/** An option has either `values` with their labels, or the `example` of a text. */
export const FILE_OPTIONS = {
  format: { label: 'Format', values: { csv: 'CSV', jsonl: 'JSON Lines', parquet: 'Parquet' } },
  delimiter: {
    label: 'Delimiter',
    values: { comma: 'comma', semicolon: 'semicolon', tab: 'tab', bar: 'bar' },
  },
  header: { label: 'First line', values: { true: 'names', false: 'values' } },
  encoding: { label: 'Encoding', example: 'UTF-8' },
  decimal: { label: 'Decimal mark', values: { point: 'point', comma: 'comma' } },
  dates: { label: 'Dates', values: { dmy: 'day first', mdy: 'month first' } },
  null: { label: 'NULL is written', example: 'an empty cell' },
  quote: { label: 'Quotes', values: { double: 'double', single: 'single', ...NONE } },
  escape: { label: 'Escapes', values: { backslash: 'backslash', ...NONE } },
  binary: { label: 'Binary', values: { base64: 'Base64', hex: 'hexadecimal' } },
  columns: { label: 'Columns', example: 'a,b or old=new,x=-' },
};

// What stands in quotes is from the user's file. It matches only so that it is passed over.
const MENTION = /"[^"]*"|\b([a-z]+)=([^\s;]*[^\s,;.])/g;

function choice(name, value) {
  if (!Object.hasOwn(FILE_OPTIONS, name)) return null;
  const { label, values } = FILE_OPTIONS[name];
  if (values && !Object.hasOwn(values, value)) return null;
  return { name, value, label: `${label}: ${values ? values[value] : value}` };
}

/** The choices that a refusal proposes, each as `{name, value, label}`. Columns are only examples. */
export const proposedIn = (message) =>
  [...message.matchAll(MENTION)]
    .map(([, name, value]) => choice(name, value))
    .filter((found) => found && found.name !== 'columns');

/** The message with each `dates=dmy` as the form shows it. */
export const withOptionLabels = (message) =>
  message.replace(MENTION, (text, name, value) => {
    const found = choice(name, value);
    return found ? `“${found.label}”` : text;
  });
