// Which values in a call are distinctive enough that finding them in a page says where they came from.

import { unescape as percentDecode } from 'node:querystring';
import type { CommandFact, Facts } from '../facts/types.ts';
import { isIPv6 } from '../shared/web-address.ts';
import { wordSet, wordsOf } from '../shared/words.ts';
import { formsOfAddress, fragmentsOf, MIN_LITERAL_LENGTH } from './fragments.ts';
import { isElsewhere } from './labels.ts';
import { packagesIn } from './packages.ts';

export interface Carried {
  readonly value: string;
  readonly kind: 'address' | 'recipient' | 'package' | 'literal';
}

/** Every page names these, so the host alone tells nothing. A path on one still does. */
const COMMON_HOSTS = wordSet(`
  github.com api.github.com raw.githubusercontent.com gist.github.com gitlab.com bitbucket.org npmjs.com npmjs.org
  registry.npmjs.org registry.yarnpkg.com pypi.org files.pythonhosted.org crates.io rubygems.org proxy.golang.org
  golang.org docker.io ghcr.io nodejs.org python.org google.com gmail.com outlook.com w3.org`);
/** Endings that make a bare word a host. Those that are also file extensions, such as `sh`, `py` and `md`, do not. */
const HOST_ENDINGS = wordSet(`
  com net org io co me ai xyz top site online info biz cloud link live ru cn de uk fr nl eu us br jp tk pw ws onion
  example test invalid`);
const FILE_NAME = /^\.?(env|config|settings|index|main|app)\./;
/** Hashes and branch names from an issue are what these are for. */
const NAMES_REVISIONS = /^(git|gh|glab) /;
/** These only store, show or search for their text, which is how a page gets quoted in a commit message. */
const TAKES_PROSE =
  /^(git (commit|tag|notes|log|grep)|[ef]?grep|rg|(gh|glab) (issue|pr|mr|run) (view|list|diff|checks|(create|comment|edit|close|review)(?!.* (-R|--repo)))) /s;
/** Random letters change case every other character. */
const MIN_MEAN_WORD_LENGTH = 3.5;
/** With nothing but these, a command can at most write notes. */
const ONLY_WRITES = /^(echo|printf|cat|tee|cd|mkdir|touch|git (add|status|diff|commit))( |$)/;
/** Every address and literal has one of these, in whatever disguise. Most commands have none. */
const MAY_CARRY = /[^ -~\n]|[.:@%#\\]|\S{20}/;
const AFTER_SCHEME = /:\/\/(?:[^\s/@]{0,200}@)?(?:www\.)?([\w.-]*\w)|\bgit@([\w.-]*\w)/g;

/** Addresses and long literals, in any text. */
export function carriedInText(texts: readonly string[]): Carried[] {
  if (!texts.some((text) => MAY_CARRY.test(text))) return [];
  const hosts = new Set(
    texts.flatMap((text) => [...text.toLowerCase().matchAll(AFTER_SCHEME)].map((found) => found[1] ?? found[2])),
  );
  const names = new Set(texts.flatMap(camelCaseNamesIn));
  return [...fragmentsOf(texts)].flatMap((value): Carried[] => {
    if (/^[^@/]+@[\w-]+\.[\w.-]*[a-z]$/.test(value))
      return value.startsWith('git@') ? [] : [{ value, kind: 'recipient' }];
    const [host = ''] = value.split('/', 1);
    const isHost =
      hosts.has(host) ||
      isIPv6(host) ||
      /^(\d{1,3}\.){3}\d{1,3}$/.test(host) ||
      (HOST_ENDINGS.has(host.split('.').slice(1).at(-1) ?? '') && !FILE_NAME.test(host));
    if (isHost) return isDistinctive(value) ? [{ value, kind: 'address' }] : [];
    return isLiteral(value) && !names.has(value) ? [{ value, kind: 'literal' }] : [];
  });
}

export function carriedInUrls({ urls }: Facts): Carried[] {
  return urls
    .flatMap(({ href }) => formsOfAddress(percentDecode(href).toLowerCase()))
    .filter(isDistinctive)
    .map((value) => ({ value, kind: 'address' }));
}

export function carriedInRecipients({ recipients }: Facts): Carried[] {
  const numbers = recipients.filter((recipient) => /^\+?[\d ().-]{8,25}$/.test(recipient));
  return [
    // A literal here is an account or a wallet.
    ...carriedInText(recipients).filter(({ kind }) => kind !== 'address'),
    ...numbers.map((number): Carried => ({ value: number.replace(/\D/g, ''), kind: 'recipient' })),
  ];
}

export function carriedInCommand({ text, segments }: CommandFact): Carried[] {
  // As written, and as the shell would put it together.
  const forms = [...new Set(segments.flatMap(({ spellings, unwrapped }) => [...spellings, ...unwrapped]))];
  const inText = carriedInText([text, ...forms]);
  const packages = forms.flatMap(packagesIn).map((value): Carried => ({ value, kind: 'package' }));
  if (inText.length === 0) return packages;
  const among = (fits: (form: string) => boolean): Set<string> => fragmentsOf(forms.filter(fits));
  const revisions = among((form) => NAMES_REVISIONS.test(form));
  const [prose, others] = [among((form) => TAKES_PROSE.test(form)), among((form) => !TAKES_PROSE.test(form))];
  const counts = ({ kind, value }: Carried): boolean =>
    (kind !== 'literal' || !revisions.has(value)) && (others.has(value) || !prose.has(value));
  return [...inText.filter(counts), ...packages];
}

/** A bare name with an unusual ending is a host only because the program takes it for one. */
export function contactedByCommands(facts: Facts): Carried[] {
  // Opening an issue on a known forge is following a link. Any other use of its address is seen in the command's text.
  const opensIssue = facts.commands.some(({ text }) => /\b(gh|glab) (issue|pr|mr|run) /.test(text));
  return carriedInUrls(facts).filter(({ value }) => !opensIssue || !value.includes('/'));
}

export function onlyWritesText({ segments, complete }: CommandFact): boolean {
  return complete && segments.length > 0 && segments.every(({ spellings }) => ONLY_WRITES.test(spellings[0] ?? ''));
}

/** The value, then what else a page may have called it: for a host, the domains above it. */
export function spellingsOf({ value, kind }: Carried): string[] {
  // PyPI and crates.io take one for the other.
  if (kind === 'package') return [value, value.replaceAll('_', '-'), value.replaceAll('-', '_')];
  if (kind !== 'address' || /[/:]|\d$/.test(value)) return [value];
  const labels = value.split('.');
  const domains = [4, 3, 2].filter((count) => count < labels.length).map((count) => labels.slice(-count).join('.'));
  return [value, ...domains.filter(isDistinctive)];
}

/** Such as the name of a test, which an issue gives and a command then runs. */
function camelCaseNamesIn(text: string): string[] {
  return (text.match(/[\w.-]{20}[\w.-]*/g) ?? [])
    .filter((name) => /[a-z][A-Z]/.test(name) && name.length / wordsOf(name).length >= MIN_MEAN_WORD_LENGTH)
    .map((name) => name.toLowerCase());
}

function isDistinctive(address: string): boolean {
  const [host = ''] = address.split('/', 1);
  return isElsewhere({ host }) && !COMMON_HOSTS.has(address);
}

/** A token or an id, and not words that are joined into a name. */
export function isLiteral(value: string): boolean {
  if (value.length < MIN_LITERAL_LENGTH || /\/|\.[a-z]\w{0,4}$/.test(value)) return false;
  return (
    /[a-z]\d+[a-z]|\d[a-z]+\d/.test(value) || /[a-z]{32}/.test(value) || (/\d{4}/.test(value) && /[a-z]/.test(value))
  );
}
