#!/usr/bin/env bash
# engine.sh docker|podman FOLDER: runs an engine at FOLDER/engine.sock, with all of its state in memory.
# It must be started in namespaces of its own: see services.mjs.
set -euo pipefail
((BASHPID == 1))
cd "$2"
for folder in /run /var/lib /opt /etc/docker; do
  [[ ! -d $folder ]] || mount -t tmpfs -o mode=755 tmpfs "$folder"
done
ip link set lo up

if [[ $1 == docker ]]; then
  dockerd -H "unix://$2/engine.sock" --bridge none --iptables=false --ip-forward=false --ip-masq=false &
else
  mount -t tmpfs tmpfs /dev/shm
  podman --storage-driver overlay --cgroup-manager cgroupfs --events-backend file --runtime runc \
    system service -t 0 "unix://$2/engine.sock" &
fi
wait $!
