// What one tool was seen to reach, and the rules that keep it to that.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { changesFile } from '../../facts/changes.ts';
import { isDiskRoot, isWithin } from '../../facts/locations.ts';
import { isFolder } from '../../facts/surroundings.ts';
import type { CommandFact, PathFact, Surroundings } from '../../facts/types.ts';
import { literalPath, literalPattern } from '../../policy/patterns.ts';
import type { Subject } from '../../policy/subject.ts';

interface Dimension {
  readonly noun: string;
  readonly key: string;
  /** Patterns that together cover the call. `known` holds those of earlier calls. */
  readonly patternsFor: (subject: Subject, known: ReadonlySet<string>) => string[];
}

const DIMENSIONS: readonly Dimension[] = [
  {
    noun: 'folders',
    key: 'path_matches',
    patternsFor: ({ facts, surroundings }, known) =>
      facts.paths.flatMap((path) => path.locations.flatMap((at) => folderPattern(at, path, surroundings, known))),
  },
  {
    noun: 'hosts',
    key: 'domain_matches',
    patternsFor: ({ facts }) => facts.urls.map(({ host }) => literalPattern(host)),
  },
  { noun: 'programs', key: 'command_matches', patternsFor: ({ facts }) => facts.commands.flatMap(programPatterns) },
  {
    noun: 'recipients',
    key: 'recipient_matches',
    patternsFor: ({ facts }) => facts.recipients.map((recipient) => literalPattern(recipient.trim())),
  },
];
/** Past these, a list is no longer one that a person reads. */
const MAX_PATTERNS = 500;
const MAX_PATTERN_LENGTH = 2000;
/** No pattern can allow a blank command, so where one passed, these take the place of `**`, which would match it. */
const NOT_BLANK = ['?**', '/**'];

/** A wildcard, a part that cannot be told, or what stands for the name that `mktemp` will choose. */
const MADE_UP = /[*?…]|XXX|\/tmp\.\d+(\/|$)/;

export const LEARNED = 'learned ';

export class Reach {
  readonly #seen = new Map(DIMENSIONS.map((dimension) => [dimension, new Set<string>()]));
  /** The dimensions in which it went to too many places to list. */
  readonly unbounded: string[] = [];
  /** Rules on commands see a call that has none by its tool's name. */
  #bareName: string | undefined;
  /** Commands with a path that is only our guess. Each is covered as it stands, so that no folder is made up for it. */
  readonly #guessed = new Set<string>();
  #runs = false;
  #ranBlank = false;

  note(subject: Subject): void {
    if (subject.facts.commands.length > 0) this.#runs = true;
    else this.#bareName = literalPattern(subject.name);
    this.#ranBlank ||= subject.facts.commands.some(({ text }) => text.trim() === '');
    for (const [dimension, known] of this.#seen) {
      const patterns = dimension.patternsFor(subject, known);
      for (const pattern of patterns) known.add(pattern);
      if (dimension.noun === 'folders') this.#noteGuesses(subject, known);
      if (known.size > MAX_PATTERNS || patterns.some(({ length }) => length > MAX_PATTERN_LENGTH || length === 0)) {
        this.#seen.delete(dimension);
        this.unbounded.push(dimension.noun);
      }
    }
  }

  /** Long-form policies. A call that names nothing of a kind matches neither rule. */
  policiesFor(tool: string): { name: string; match: object; rules: object[] }[] {
    return [...this.#seen].flatMap(([{ noun, key }, known]) => {
      // A shell can reach anything, so what it was never seen to reach is asked about too.
      if (known.size === 0 && !(this.#runs && noun !== 'recipients')) return [];
      const patterns = [...known]
        .filter((pattern) => noun !== 'folders' || !isCovered(parentOf(pattern), known))
        .sort();
      if (noun === 'programs' && this.#bareName) patterns.push(this.#bareName);
      const rules = [
        ...(patterns.length > 0 ? [{ action: 'allow', when: { [key]: patterns } }] : []),
        ...(noun === 'folders' && this.#guessed.size > 0
          ? [{ action: 'allow', when: { command_matches: [...this.#guessed] } }]
          : []),
        {
          action: 'approve',
          when: { [key]: noun === 'programs' && this.#ranBlank ? NOT_BLANK : ['**'] },
          message: `The call goes beyond the ${noun} that are usual for it`,
        },
      ];
      return { name: `${LEARNED}${noun} of ${tool}`, match: { tool: [tool] }, rules };
    });
  }

  #noteGuesses({ facts, surroundings }: Subject, known: ReadonlySet<string>): void {
    for (const path of facts.paths) {
      const text = literalPattern(facts.commands[path.commandIndex ?? -1]?.text.trim() ?? '');
      if (text === '' || text.length > MAX_PATTERN_LENGTH || this.#guessed.size >= MAX_PATTERNS) continue;
      if (path.locations.some((at) => !isCovered(literalPath(at), known) && !wasUsed(at, path, surroundings)))
        this.#guessed.add(text);
    }
  }
}

/** A folder that is gone counts where the call plainly named it, and it is the project's or was written to. */
function wasUsed(location: string, path: PathFact, { roots }: Surroundings): boolean {
  if (path.remote || existsSync(location)) return true;
  if (path.matched || path.access === 'mention' || MADE_UP.test(location.replace(/\/[^/]*[*?…][^/]*$/, '')))
    return false;
  if (existsSync(posix.dirname(location))) return true;
  return location === path.target && (changesFile(path) || roots.some((root) => isWithin(location, root)));
}

/** The folder around a file, unless that would take in the whole home or a folder at the top of the disk. */
function folderPattern(
  location: string,
  path: PathFact,
  surroundings: Surroundings,
  known: ReadonlySet<string>,
): string[] {
  const exact = literalPath(location);
  if (known.has(exact) || isCovered(exact, known)) return [];
  if (!wasUsed(location, path, surroundings)) return path.commandIndex === undefined ? [exact] : [];
  const folder = !path.remote && isFolder(location) ? location : posix.dirname(location);
  const isTooWide =
    isWithin(surroundings.home, folder) || isDiskRoot(folder) || (!path.remote && isDiskRoot(posix.dirname(folder)));
  return [isTooWide ? exact : `${literalPath(folder)}/**`];
}

function isCovered(path: string, known: ReadonlySet<string>): boolean {
  for (let folder = path; folder !== posix.dirname(folder); folder = posix.dirname(folder)) {
    if (known.has(`${folder}/**`)) return true;
  }
  return false;
}

function parentOf(pattern: string): string {
  return posix.dirname(pattern.replace(/\/\*\*$/, ''));
}

/** Each program with any arguments. A line that cannot be taken apart so is covered only as it stands. */
function programPatterns({ text, segments, complete }: CommandFact): string[] {
  if (text.trim() === '') return [];
  const programs = segments.map(({ spellings }) => /^[\w./-]+( |$)/.exec(spellings[0] ?? '')?.[0]);
  if (!complete || programs.length === 0 || programs.includes(undefined)) return [literalPattern(text.trim())];
  return programs.map((program = '') => (program.endsWith(' ') ? `${program}*` : program));
}
