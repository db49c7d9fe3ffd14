/** The value under `key`, which is made and kept if there is none yet. */
export function made<Key, Value>(all: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  let value = all.get(key);
  if (value === undefined) {
    value = make();
    all.set(key, value);
  }
  return value;
}
