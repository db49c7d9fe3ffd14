// What a test comes to, where the script's text and its arguments settle that. Undefined stands for "cannot be told".

import type { TestExpression, Word } from 'unbash';
import { compileGlob } from '../../shared/glob.ts';
import { UNKNOWN } from '../shell/value.ts';
import { isOneOf } from '../words.ts';

export type Truth = boolean | undefined;

const MAX_PATTERN = 256;
const NUMERIC: Readonly<Record<string, (left: number, right: number) => boolean>> = {
  '-eq': (left, right) => left === right,
  '-ne': (left, right) => left !== right,
  '-lt': (left, right) => left < right,
  '-le': (left, right) => left <= right,
  '-gt': (left, right) => left > right,
  '-ge': (left, right) => left >= right,
};

export function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

export function some(truths: readonly Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

export function every(truths: readonly Truth[]): Truth {
  return not(some(truths.map(not)));
}

export function fits(text: string, pattern: string): Truth {
  if (pattern === '*') return true;
  if (`${text}${pattern}`.includes(UNKNOWN) || text.length + pattern.length > 2 * MAX_PATTERN) return undefined;
  return compileGlob(pattern.replaceAll('*', '**'))(text);
}

/** The status of a simple command. */
export function truthOfCommand([name, ...words]: readonly string[]): Truth {
  if (name === 'true' || name === ':') return true;
  if (name === 'false') return false;
  if (name === 'test') return truthOfWords(words);
  return name === '[' ? truthOfWords(words.slice(0, -1)) : undefined;
}

/** `[[ ... ]]`. */
export function truthOfTest(test: TestExpression, expand: (word: Word) => string): Truth {
  switch (test.type) {
    case 'TestUnary':
      return truthOfWords([test.operator, expand(test.operand)]);
    case 'TestBinary': {
      const [left, right] = [expand(test.left), expand(test.right)];
      if (!isOneOf(test.operator, '= == !=')) return truthOfWords([left, test.operator, right]);
      return test.operator === '!=' ? not(fits(left, right)) : fits(left, right);
    }
    case 'TestLogical':
      return (test.operator === '&&' ? every : some)(test.operands.map((operand) => truthOfTest(operand, expand)));
    case 'TestNot': {
      const truth = truthOfTest(test.operand, expand);
      return test.negations.length % 2 === 1 ? not(truth) : truth;
    }
    case 'TestGroup':
      return truthOfTest(test.expression, expand);
  }
}

/** `(( $# > 0 ))`, which is the one piece of arithmetic that chooses by the arguments. */
export function truthOfCount(body: string, count: number | undefined): Truth {
  const match = /^ ?\$#(?: ?(>|==|<|!=|>=) ?(\d+))? ?$/.exec(body);
  if (!match || count === undefined) return undefined;
  const operator = { '>': '-gt', '==': '-eq', '<': '-lt', '>=': '-ge' }[match[1] ?? ''] ?? '-ne';
  return NUMERIC[operator]?.(count, Number(match[2] ?? 0));
}

function truthOfWords(words: readonly string[]): Truth {
  if (words.length > 16 || words.some((word) => word.includes(UNKNOWN))) return undefined;
  const joint = words.length > 3 ? (['-o', '-a'].map((word) => words.indexOf(word)).find((at) => at > 0) ?? 0) : 0;
  if (joint > 0) {
    return (words[joint] === '-o' ? some : every)([words.slice(0, joint), words.slice(joint + 1)].map(truthOfWords));
  }
  const [first = '', second = '', third = ''] = words;
  if (words.length < 2) return first !== '';
  if (first === '!') return not(truthOfWords(words.slice(1)));
  if (words.length === 2) return first === '-z' ? second === '' : first === '-n' ? second !== '' : undefined;
  if (words.length > 3) return undefined;
  if (isOneOf(second, '= == !=')) return (first === third) === (second !== '!=');
  const areNumbers = /^\d+$/.test(first) && /^\d+$/.test(third) && second.startsWith('-');
  return areNumbers ? NUMERIC[second]?.(Number(first), Number(third)) : undefined;
}
