import { isUtf8 } from 'node:buffer';
import { isObject } from '../shared/json.ts';
import { ErrorCode } from './answers.ts';
import { type Envelope, EnvelopeScanner } from './envelopes.ts';
import type { Frame } from './framing.ts';
import { type Id, NULL_ID, toId } from './ids.ts';
import { excessIn, measure, membersOf, textAt } from './json-text.ts';
import { lookalikeKey, misfitInParams } from './shapes.ts';

export interface Request {
  readonly kind: 'request';
  /** Undefined for a notification. */
  readonly id: Id | undefined;
  readonly method: string;
  readonly params: unknown;
  /** Set where the parameters that we act on have another shape than they must. It completes "The message ...". */
  readonly misfit?: string | undefined;
  readonly text: string;
}

export interface Response {
  readonly kind: 'response';
  readonly id: Id;
  readonly result: unknown;
  readonly error: unknown;
  readonly text: string;
}

export type Message = Request | Response;

export interface Readable {
  readonly kind: 'single' | 'batch';
  readonly bytes: Buffer;
  readonly messages: readonly Message[];
}

export interface Unreadable {
  readonly kind: 'unreadable';
  readonly code: number;
  /** Completes "The message ...". */
  readonly problem: string;
  /** Empty for an oversize line. */
  readonly text: string;
  readonly envelopes: readonly Envelope[];
}

export type Line = Readable | Unreadable;

export interface Limits {
  readonly messageBytes: number;
  readonly depth: number;
}

type Sender = 'client' | 'server';

const ENVELOPE_KEYS = ['jsonrpc', 'id', 'method', 'params', 'result', 'error'];
const MAX_BATCH_MEMBERS = 10_000;

/**
 * Parses a line once, and accepts it only if every JSON reader would see the same messages in it.
 * Returns undefined for a blank line.
 */
export function readLine(frame: Frame, limits: Limits, sender: Sender): Line | undefined {
  if (frame.kind === 'oversize') {
    const problem = `is larger than the limit of ${limits.messageBytes} bytes`;
    const envelopes = claimsOf(frame.envelopes, sender);
    return { kind: 'unreadable', code: ErrorCode.invalidRequest, problem, text: '', envelopes };
  }
  const { bytes } = frame;
  const text = withoutLineEnd(bytes.toString());
  if (text === '') return undefined;
  const unreadable = (code: number, problem: string): Unreadable => {
    const scanner = new EnvelopeScanner();
    scanner.push(bytes);
    return { kind: 'unreadable', code, problem, text, envelopes: claimsOf(scanner.envelopes(), sender) };
  };

  // Servers differ in what they make of broken UTF-8. Clients replace it, as we do, so a reply may hold some.
  if (sender === 'client' && !isUtf8(bytes)) return unreadable(ErrorCode.parseError, 'is not valid UTF-8');
  const shape = measure(text);
  const excess = excessIn(shape, limits.depth);
  if (excess) return unreadable(ErrorCode.invalidRequest, excess);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return unreadable(ErrorCode.parseError, 'is not valid JSON');
  }
  const messages = ambiguityOf(text, shape.keys, value) ?? toMessages(value, text);
  if (typeof messages === 'string') return unreadable(ErrorCode.invalidRequest, messages);
  return { kind: Array.isArray(value) ? 'batch' : 'single', bytes, messages };
}

/** `trimEnd` would also take characters such as a no-break space, after which the line is not JSON. */
function withoutLineEnd(line: string): string {
  let end = line.length;
  while (end > 0 && ' \t\r\n'.includes(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

/** An id with no method and no result is a broken form of what its sender mostly sends. */
function claimsOf(envelopes: readonly Envelope[], sender: Sender): Envelope[] {
  const usual = sender === 'client' ? 'request' : 'response';
  return envelopes.map(({ kind, id }) => ({ kind: kind === 'unclear' ? usual : kind, id }));
}

function ambiguityOf(text: string, keysInText: number, value: unknown): string | undefined {
  // Python and Node.js also end a line at a carriage return, and would find another message after it.
  if (text.includes('\r')) return 'has a carriage return inside it';
  return countKeys(value) === keysInText ? undefined : 'repeats a key';
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const members = Array.isArray(value) ? value : Object.values(value);
  let count = members === value ? 0 : members.length;
  for (const member of members) count += countKeys(member);
  return count;
}

/** The messages, or the problem with them. */
function toMessages(value: unknown, text: string): Message[] | string {
  if (Array.isArray(value) && (value.length === 0 || value.length > MAX_BATCH_MEMBERS)) {
    return `is a batch that does not have 1 to ${MAX_BATCH_MEMBERS} members`;
  }
  const read = Array.isArray(value)
    ? membersOf(text).map(({ start, end }, index) => toMessage(value[index], text.slice(start, end)))
    : [toMessage(value, text)];
  return read.find((message) => typeof message === 'string') ?? (read as Message[]);
}

function toMessage(value: unknown, text: string): Message | string {
  if (!isObject(value)) return 'is not JSON-RPC 2.0';
  const lookalike = lookalikeKey(value, ENVELOPE_KEYS);
  if (lookalike) return `has a key that differs from "${lookalike}" only in case`;
  if (value.jsonrpc !== '2.0') return 'is not JSON-RPC 2.0';
  const id = toId(value.id, () => textAt(text, 'id'));
  if (value.id !== undefined && !id) return 'has an id that is neither a string nor a number';
  const { method, params, result, error } = value;
  const answers = result !== undefined || error !== undefined;
  if (typeof method === 'string' && !answers) {
    // Some serialisers write every field, so their notifications have a null id. Nobody will answer those.
    const awaitsAnswer = id !== NULL_ID || !method.startsWith('notifications/');
    const misfit = misfitInParams(method, params);
    if (misfit?.isAmbiguous) return misfit.problem;
    return { kind: 'request', id: awaitsAnswer ? id : undefined, method, params, text, misfit: misfit?.problem };
  }
  if (method === undefined && answers && id) return { kind: 'response', id, result, error, text };
  return 'is neither a request nor a response';
}
