const inLargestUnit = (value, units) => {
  const [unit, size] = Object.entries(units).find(([, size]) => value % size === 0);
  return `${(value / size).toLocaleString("en")} ${unit}`;
};

/** The value of the limit `name`, in the unit that its name ends with. */
export const amount = (name, value) =>
  name.endsWith("Ms")
    ? inLargestUnit(value, { days: 86_400_000, min: 60_000, s: 1000, ms: 1 })
    : name.endsWith("Bytes")
    ? inLargestUnit(value, { MiB: 2 ** 20, KiB: 2 ** 10, bytes: 1 })
    : value.toLocaleString("en");
