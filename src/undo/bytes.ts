import { isWithin } from '../facts/locations.ts';

/** A path with one character for each of its bytes, because a file's name need not be valid UTF-8. */
export type Bytes = string;

const ASCII = /^[ -~]*$/;

export function toBytes(text: string): Bytes {
  return ASCII.test(text) ? text : Buffer.from(text).toString('latin1');
}

/** For a person's eyes, and for what takes no bytes. */
export function toText(bytes: Bytes): string {
  return ASCII.test(bytes) ? bytes : Buffer.from(bytes, 'latin1').toString();
}

export function isText(bytes: Bytes): boolean {
  return toBytes(toText(bytes)) === bytes;
}

/** As the file system's functions take it. */
export function native(path: Bytes): string | Buffer {
  return ASCII.test(path) ? path : Buffer.from(path, 'latin1');
}

export function below(folder: Bytes, name: Bytes): Bytes {
  if (name === '') return folder;
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

/** The path, then each folder above it, without the disk's root. */
export function* upwardsFrom(path: Bytes): Generator<Bytes> {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}

/** Whether the path or a folder above it is among these. */
export function liesIn(path: Bytes, places: { has(path: Bytes): boolean }): boolean {
  for (const place of upwardsFrom(path)) if (places.has(place)) return true;
  return false;
}

/** Relative where it is inside the folder. */
export function shownFrom(folder: Bytes, path: Bytes): string {
  return toText(path !== folder && isWithin(path, folder) ? path.slice(folder.length).replace(/^\//, '') : path);
}
