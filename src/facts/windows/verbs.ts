import { isEnvTemplate } from '../paths.ts';
import type { Access, Effects, PathFact } from '../types.ts';
import { isOneOf } from '../words.ts';
import { METHODS, type Verb, verbOf } from './commands.ts';
import { merge, NOTHING, SortedWords, type Value } from './parameters.ts';

const MAX_DIRECTORY_LENGTH = 4096;
const KNOWN_VARIABLES =
  /^(\$(home|profile)\b|(\$env:|%)(userprofile|home\w*|(local)?appdata|system(root|drive)|windir|te?mp|program\w+)\b)/i;
const ANCHORED = /^([a-z]+:|[/\\~$%])/i;

const IS_URL = /^(https?|ftp):\/\/|^\d{1,3}(\.\d{1,3}){3}\b/i;
/** Stands for those entries of a folder that a filter lets through. */
const SOME = '/?';
const DOWNLOAD: Value = { texts: [], origin: 'download' };

/** Turns the commands of one script into effects, and remembers its folder and what it has downloaded. */
export class Machine {
  readonly #evidence: string;
  readonly #effects: Effects;
  readonly #readScript: (text: string) => void;
  readonly #downloads = new Set<string>();
  #directory = '';

  constructor(evidence: string, effects: Effects, readScript: (text: string) => void) {
    this.#evidence = evidence;
    this.#effects = effects;
    this.#readScript = readScript;
  }

  run(name: string, words: readonly Value[], input: Value, program: Value = NOTHING): Value {
    const verb = verbOf(name);
    const texts = words.flatMap((word) => word.texts);
    // The names of processes go down the pipeline, as those of files do.
    if (name === 'get-process') return { texts: texts.filter((text) => !text.startsWith('-')) };
    if (name === 'stop-process') for (const text of input.texts) this.#effects.program([name, '-name', text, ...texts]);
    // `curl` and `wget` are aliases in one PowerShell and programs in the next, so they are read both ways.
    if (!verb || name === 'curl' || name === 'wget')
      this.#effects.program([name || (program.texts[0] ?? ''), ...texts]);
    if (
      input.origin === 'download' &&
      isOneOf(name, 'python python3 py node bash sh') &&
      texts.every((text) => text === '-')
    ) {
      this.#effects.deed('run-download', this.#evidence);
    }
    const call = new SortedWords(words);
    if (!verb || call.has(/^-(whatif|wi)$/)) return NOTHING;
    if (name === 'certutil' && call.has(/^-(de|en)code/)) return this.#copy(call, input, false);
    if (name === 'robocopy' && call.has(/^\/(mir|purge)$/)) this.touch(call.operands[1], 'delete', { recursive: true });
    return this.#act(verb, call, input, merge(words));
  }

  /** `inner` is what stands in the brackets after `name`. */
  callMethod(name: string, inner: Value): Value {
    const method = METHODS.find(([pattern]) => pattern.test(name.slice(-64).toLowerCase()))?.[1];
    const [first = inner, second] = inner.texts.map((text) => ({ ...inner, texts: [text] }));
    if (method === undefined) return inner;
    if (method === 'decode') return { texts: [], origin: 'decoded' };
    if (method === 'delete-folder') return this.touch(first, 'delete', { recursive: true });
    if (method === 'upload') this.touch(second, 'read', { sent: true });
    if (method === 'download-file') this.#save(second);
    const verb = method === 'upload' || method === 'download-file' ? 'fetch' : method;
    return this.#act(verb, new SortedWords([first]), inner, inner);
  }

  touch(value: Value | undefined, access: Access, manner: Pick<PathFact, 'recursive' | 'sent'> = {}): Value {
    for (const text of value?.texts ?? []) {
      if (/^(\$(null|true|false)$|nul$|$|(env|hk\w+|variable|alias|function|cert):)/i.test(text)) continue;
      if (/^(\$\w|%[%~]?\w)/.test(text) && !KNOWN_VARIABLES.test(text)) {
        this.#effects.deed(access === 'delete' && manner.recursive ? 'unresolved-destructive' : 'unresolved', text);
      }
      if (/[\\/].*(\$\w|%\w)/.test(text.slice(0, 260))) this.#effects.untoldPath();
      this.#effects.path(this.#locate(text), access, manner);
    }
    return NOTHING;
  }

  launch(program: Value): void {
    if (program.texts.some((text) => this.#downloads.has(fileName(text)))) {
      this.#effects.deed('run-download', this.#evidence);
    }
  }

  #act(verb: Verb, call: SortedWords, input: Value, all: Value): Value {
    const paths = call.paths.length > 0 ? merge(call.paths) : input;
    switch (verb) {
      case 'delete':
      case 'permissions': {
        const recursive = call.isRecursive || paths.recursive === true;
        return this.touch(verb === 'delete' ? narrowed(paths, call) : call.paths[0], verb, { recursive });
      }
      case 'read':
        this.touch(paths, 'read');
        return { texts: [], file: paths.texts[0] };
      case 'search':
        this.touch(
          merge(call.named('pattern').length > 0 ? call.paths : [...call.named('path'), ...call.operands.slice(1)]),
          'read',
        );
        return input;
      case 'list': {
        if (/^env:[\\*]?$/i.test(paths.texts[0] ?? '')) return { texts: [], origin: 'environment' };
        const listed = narrowed(paths.texts.length > 0 ? paths : { texts: ['.'] }, call);
        this.touch(listed, 'list');
        return { ...listed, recursive: call.isRecursive };
      }
      case 'write':
      case 'append':
        if (input.origin === 'download') this.#save(call.paths[0]);
        return this.touch(call.paths[0], call.has(/^-(a|app\w*)$/) ? 'append' : verb);
      case 'copy':
      case 'move':
        return this.#copy(call, input, verb === 'move');
      case 'enter':
        this.#directory = this.#locate(paths.texts[0] ?? '.').slice(0, MAX_DIRECTORY_LENGTH);
        return NOTHING;
      case 'print':
        return all;
      case 'filter':
        return { ...input, texts: input.texts.map((text) => (text.endsWith(SOME) ? text : text + SOME)) };
      case 'pass':
        return { ...input, origin: input.origin ?? all.origin };
      case 'fetch':
        return this.#fetch(call, merge([input, all]));
      case 'evaluate':
        return this.#evaluate(paths);
      case 'start':
        this.launch(all);
        return this.#evaluate({
          texts: [[...call.paths, ...call.named('argumentlist', 'args')].flatMap(({ texts }) => texts).join(' ')],
        });
      case 'sql':
        for (const text of merge([...call.named('query'), ...call.operands]).texts) this.#effects.sql(text);
        return NOTHING;
    }
  }

  #copy(call: SortedWords, input: Value, moves: boolean): Value {
    const paths = [...(input.texts.length > 0 ? [input] : []), ...call.paths];
    const [destination = paths.length > 1 ? paths.pop() : undefined] = call.named(
      'destination',
      'destinationpath',
      'newname',
    );
    this.touch(merge(paths), 'read', { recursive: true });
    if (moves) this.touch(merge(paths), 'delete');
    // A copy of a template is how a project's `.env` is first made.
    return this.touch(destination, merge(paths).texts.every(isEnvTemplate) && paths.length > 0 ? 'append' : 'write');
  }

  #fetch(call: SortedWords, carried: Value): Value {
    const operands = merge(call.operands).texts;
    for (const url of [...merge(call.named('uri', 'source')).texts, ...operands.filter((text) => IS_URL.test(text))]) {
      this.#effects.url(url);
    }
    const afterUrl =
      operands.length > 1 &&
      operands.at(-1)?.match(/\.(exe|ps1|bat|cmd|msi|vbs)$/i) &&
      !IS_URL.test(operands.at(-1) ?? '');
    this.#save(afterUrl ? { texts: operands.slice(-1) } : merge(call.named('outfile', 'destination')));
    this.touch(merge([...call.named('infile', 'attachments'), { texts: [carried.file ?? ''] }]), 'read', {
      sent: true,
    });
    if (carried.origin === 'environment') this.#effects.deed('send-environment', this.#evidence);
    return DOWNLOAD;
  }

  #evaluate(script: Value): Value {
    if (script.origin === 'download') this.#effects.deed('run-download', this.#evidence);
    else if (script.origin === 'decoded') this.#effects.deed('run-decoded', this.#evidence);
    else if (script.file) this.launch({ texts: [script.file] });
    else if (script.texts.length === 0 || /^\$\w+$/.test(script.texts[0] ?? ''))
      this.#effects.deed('unresolved', this.#evidence);
    else this.#readScript(script.texts.join(' '));
    return NOTHING;
  }

  #save(file: Value | undefined): void {
    for (const text of file?.texts ?? []) this.#downloads.add(fileName(text));
    this.touch(file, 'write');
  }

  #locate(path: string): string {
    return this.#directory === '' || ANCHORED.test(path) ? path : `${this.#directory}/${path}`;
  }
}

/** With a filter, a command reaches only some of what a folder holds. */
function narrowed(paths: Value, call: SortedWords): Value {
  const [filter] = merge(call.named('filter', 'include')).texts;
  return filter === undefined
    ? paths
    : { ...paths, texts: paths.texts.map((text) => `${text}/${filter.slice(0, 255)}`) };
}

function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase();
}
