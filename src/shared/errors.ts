/** A problem that the user can fix. It is shown as its message, with no stack trace. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** For a `catch`. Any other error is a fault, and goes on. */
export function ignoreUserError(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}

export function unlessUserError<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    return ignoreUserError(error);
  }
}
