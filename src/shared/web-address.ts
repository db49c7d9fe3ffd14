const THIS_MACHINE = /^(localhost|.*\.localhost|127\.[\d.]+|::1|\[::1\]|0\.0\.0\.0)$/;

export function isWebAddress(word: string): boolean {
  return /^https?:\/\//i.test(word);
}

/** Undefined unless the text is a whole `http` or `https` URL. */
export function webUrl(text: string): URL | undefined {
  return (isWebAddress(text) && URL.parse(text)) || undefined;
}

/** Only the plain spellings, for callers to whom "elsewhere" is the careful answer. */
export function isThisMachine(host: string): boolean {
  return THIS_MACHINE.test(host);
}

/** `node:net` can tell too, but a hook would have to load all of it. */
export function isIPv6(text: string): boolean {
  return text.includes(':') && !text.includes(']') && URL.canParse(`http://[${text}]`);
}
