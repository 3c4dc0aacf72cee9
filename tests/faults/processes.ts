// What Linux shows of a running process.

const read = (path) => Deno.readTextFile(`/proc/${path}`).catch(() => "");

/** `VmRSS` now, or the peak `VmHWM`, in MiB. */
export async function residentMiB(pid, field = "VmHWM") {
  const [, kibibytes] = (await read(`${pid}/status`)).match(new RegExp(`${field}:\\s+(\\d+)`));
  return Math.round(kibibytes / 1024);
}

/** The fields of `stat` that follow the name, which may itself hold spaces. */
async function statOf(pid) {
  return (await read(`${pid}/stat`)).split(") ").at(-1).split(" ");
}

export async function cpuMs(pid) {
  const [user, system] = (await statOf(pid)).slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

export async function isAlive(pid) {
  return !["", "Z"].includes((await statOf(pid))[0]);
}

export async function childrenOf(pid) {
  const children = [];
  for await (const { name } of Deno.readDir("/proc")) {
    if (/^\d+$/.test(name) && (await statOf(name))[1] === String(pid)) children.push(Number(name));
  }
  return children;
}
