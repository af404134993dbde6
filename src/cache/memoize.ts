const MAX_CACHE_ENTRIES = 20_000;
const MAX_KEY_CHARS = 200;

/** Caches `compute` by `key`, with a bounded cache size. Field names recur often, and tokenizing them is expensive. */
export function memoize<T extends boolean | string | object>(compute: (key: string) => T): (key: string) => T {
  const cache = new Map<string, T>();
  return (key) => {
    let result = cache.get(key);
    if (result === undefined) {
      result = compute(key);
      if (cache.size >= MAX_CACHE_ENTRIES) cache.clear();
      if (key.length < MAX_KEY_CHARS) cache.set(key, result);
    }
    return result;
  };
}

/** Caches `compute` by the identity of `key`, without keeping `key` alive. */
export function memoizeByObject<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const cache = new WeakMap<Key, T>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as T;
  };
}
