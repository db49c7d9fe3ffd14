const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
// Ids must differ, but are no secret. V8 seeds this from the system, and `node:crypto` is slow to load.
const PROCESS_MARK = encode(Math.floor(Math.random() * 2 ** 40), 8);
let counter = Math.floor(Math.random() * 2 ** 32);

/** A ULID. It sorts by time, so the index on it only ever grows at its end. */
export function newCallId(): string {
  return encode(Date.now(), 10) + PROCESS_MARK + encode(counter++, 8);
}

/** `20270131T180000Z-4F7K`: a client starts all its servers within one second. */
export function newRunId(): string {
  return `${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-${PROCESS_MARK.slice(0, 4)}`;
}

function encode(value: number, length: number): string {
  let text = '';
  for (let rest = value; text.length < length; rest = Math.floor(rest / 32)) text = ALPHABET[rest % 32] + text;
  return text;
}
