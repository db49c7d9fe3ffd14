import { isObject, type JsonObject } from '../shared/json.ts';
import { CUT, cut, excerpt, type Redacted } from './excerpt.ts';
import { NOWHERE, type Place, placeAfter } from './fields.ts';
import { mask } from './mask.ts';
import { inArguments, placeOf } from './siblings.ts';

const DEEPEST = 128;
const LONGEST_KEY = 256;
/** The least room that a member keeps, however large its neighbours are. */
const FIELD_SHARE = 48;
const ITEM_SHARE = 256;
/** Below this there is no room for a member beside the marker that says how many were left out. */
const MARKER_ROOM = 24;
const MANY_KEYS = 256;

/** A JSON value as masked JSON text of about `limit` characters at most. What is not written is not read. */
export function boundedJson(value: unknown, limit: number, known: readonly string[], taken?: string[]): Redacted {
  const writer = new Writer(known, taken);
  const text = writer.write(value, limit, NOWHERE, 0);
  return { text, redacted: writer.redacted, truncated: writer.truncated };
}

class Writer {
  redacted = false;
  truncated = false;
  readonly #known: readonly string[];
  readonly #taken: string[] | undefined;
  /** Listing keys is the one step that costs as much as the input, so it is done once for a large object. */
  #keyLists: Map<JsonObject, string[]> | undefined;

  constructor(known: readonly string[], taken: string[] | undefined) {
    this.#known = known;
    this.#taken = taken;
  }

  write(value: unknown, room: number, place: Place, depth: number): string {
    if (typeof value === 'string') return this.#string(value, room, place);
    if (typeof value === 'number' && (place.strength === 'sure' || this.#known.includes(String(value)))) {
      this.redacted = true;
      return `"${mask('env-value')}"`;
    }
    if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
    if (depth >= DEEPEST || (room < MARKER_ROOM && this.#size(value, MARKER_ROOM, depth) > room)) {
      this.truncated = true;
      return `"${CUT}"`;
    }
    return isObject(value)
      ? this.#object(value, room, place, depth)
      : this.#list(value as unknown[], room, place, depth);
  }

  #string(value: string, room: number, place: Place): string {
    // A mask may be longer than the short secret that it stands for, and should not be cut for that.
    const limit = Math.max(room - 2, value.length <= room ? value.length + MARKER_ROOM : 1);
    const { text, redacted, truncated } = excerpt(value, limit, place, this.#known, this.#taken);
    this.redacted ||= redacted;
    this.truncated ||= truncated;
    let quoted = JSON.stringify(text);
    for (
      let length = text.length;
      quoted.length > limit + 2 && length > 1;
      quoted = JSON.stringify(cut(text, length))
    ) {
      length = Math.max(1, Math.floor((length * limit * 0.98) / quoted.length));
      this.truncated = true;
    }
    return quoted;
  }

  #list(items: readonly unknown[], room: number, list: Place, depth: number): string {
    let place = list;
    const parts = inArguments(items, list.command);
    const { members, omitted } = this.#members(items.length, room, ITEM_SHARE, {
      size: (index, most) => this.#size(items[index], most, depth + 1),
      write: (index, share) => {
        place = placeAfter(items[index - 1], place, list);
        return this.write(items[index], share, parts[index] ? { ...place, parts: parts[index] } : place, depth + 1);
      },
    });
    if (omitted > 0) members.push(`"${CUT} ${omitted} more"`);
    return `[${members.join(',')}]`;
  }

  #object(object: JsonObject, room: number, outer: Place, depth: number): string {
    const keys = this.#keysOf(object);
    const { members, omitted } = this.#members(keys.length, room, FIELD_SHARE, {
      size: (index, most) => this.#fieldSize(object, keys[index] as string, most, depth),
      write: (index, share) => {
        const key = keys[index] as string;
        const name = this.#string(key, Math.min(share, LONGEST_KEY), NOWHERE);
        return `${name}:${this.write(object[key], share - name.length - 1, placeOf(object, keys, key, outer), depth + 1)}`;
      },
    });
    if (omitted > 0) members.push(`"${CUT}":"${omitted} more"`);
    return `{${members.join(',')}}`;
  }

  /** Each member may use all the room but what is set aside for those after it: their size, or a fair share if less. */
  #members(count: number, room: number, leastShare: number, member: Member): { members: string[]; omitted: number } {
    const share = Math.min(room / 2, Math.max(leastShare, room / count));
    const sizes: number[] = [];
    let reserved = 2;
    while (count > 1 && sizes.length < count) {
      const size = Math.floor(Math.min(share, member.size(sizes.length, share) + 1));
      if (reserved + size > room + 1 && sizes.length > 0) break;
      sizes.push(size);
      reserved += size;
    }
    const planned = count > 1 ? sizes.length : count;
    const members: string[] = [];
    let left = room - (planned < count ? MARKER_ROOM : 0);
    // Masks and escapes make members longer than they were measured, so the room can run out early.
    for (let index = 0; index < planned && (index === 0 || left > 2); index++) {
      const size = sizes[index] ?? 0;
      reserved -= size;
      const text = member.write(index, Math.max(left - reserved, Math.min(size, left)));
      members.push(text);
      left -= text.length + 1;
    }
    this.truncated ||= members.length < count;
    return { members, omitted: count - members.length };
  }

  /** About how long a value is as JSON. Counting stops at `most`. */
  #size(value: unknown, most: number, depth: number): number {
    if (typeof value === 'string') return value.length + 2;
    if (typeof value !== 'object' || value === null) return String(value).length;
    const keys = isObject(value) ? this.#keysOf(value) : undefined;
    const count = depth < DEEPEST ? (keys ?? (value as unknown[])).length : 0;
    let size = count === 0 ? 2 : 1;
    for (let index = 0; index < count && size <= most; index++) {
      size += keys
        ? this.#fieldSize(value as JsonObject, keys[index] as string, most - size, depth) + 1
        : this.#size((value as unknown[])[index], most - size, depth + 1) + 1;
    }
    return size;
  }

  #fieldSize(object: JsonObject, key: string, most: number, depth: number): number {
    return key.length + 3 + this.#size(object[key], most - key.length, depth + 1);
  }

  #keysOf(object: JsonObject): string[] {
    const keys = this.#keyLists?.get(object) ?? Object.keys(object);
    if (keys.length > MANY_KEYS) this.#keyLists = (this.#keyLists ?? new Map()).set(object, keys);
    return keys;
  }
}

interface Member {
  size(index: number, most: number): number;
  write(index: number, room: number): string;
}
