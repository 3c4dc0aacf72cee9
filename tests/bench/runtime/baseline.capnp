using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "baseline.js", esModule = embed "baseline.js")],
      compatibilityDate = "2026-12-01",
      durableObjectNamespaces = [
        (className = "Mission", uniqueKey = "mission", enableSql = true, preventEviction = true),
      ],
      durableObjectStorage = (localDisk = "disk"),
      bindings = [(name = "MISSION", durableObjectNamespace = "Mission")],
      globalOutbound = "disk",
    )),
    (name = "disk", disk = (writable = true)),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);
