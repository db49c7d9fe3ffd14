import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { sha256 } from '../../src/shared/digest.ts';

it("hashes as Node.js does, both a process's first texts and its later ones", () => {
  const texts = ['', 'é日本😀', 'half \ud83d of a pair', ...[55, 56, 64, 1000].map((length) => 'a'.repeat(length))];
  for (const text of [...texts, 'b'.repeat(100_000), ...texts]) expect(sha256(text)).toBe(hash('sha256', text));
});
