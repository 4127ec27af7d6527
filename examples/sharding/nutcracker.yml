# One address in front of two Lapse servers, each of which holds a share of the keys.
jobs:
  listen: 127.0.0.1:22121
  redis: true
  hash: fnv1a_64
  distribution: ketama
  # Only the part in braces is hashed, so job:{42}:lock and job:{42}:state are on one shard.
  hash_tag: "{}"
  # Ejecting a shard that is down would move its keys to another, where every held lock looks free.
  auto_eject_hosts: false
  timeout: 2000
  # Keys are placed by these names, so a shard keeps its keys when its address changes.
  servers:
    - 127.0.0.1:7001:1 shard-1
    - 127.0.0.1:7002:1 shard-2
