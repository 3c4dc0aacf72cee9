/** Sets an entry of a map that keeps only the `most` newest. */
export function setNewest<K, T>(map: Map<K, T>, key: K, value: T, most: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size <= most) return;
  // Finding a Map's first key walks past those deleted before it, so a tenth go at a time.
  for (const oldest of map.keys()) {
    if (map.size <= most * 0.9) return;
    map.delete(oldest);
  }
}
