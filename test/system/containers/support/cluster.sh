#!/usr/bin/env bash
# cluster.sh FOLDER PROGRAMS IMAGES: runs a single-node cluster, with its API server at FOLDER/api.sock.
# It must be started in namespaces of its own: see services.mjs.
set -euo pipefail
((BASHPID == 1))
cd "$1"
PATH=$PATH:$2
for folder in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs "$folder"; done

# The kubelet insists on these kernel settings, which are the whole host's. It gets stand-ins.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p /run)
  echo "${setting#*=}" >"$file"
  [[ ! -e /proc/sys/${setting%=*} ]] || mount --bind "$file" "/proc/sys/${setting%=*}"
done

# With no kube-proxy, the node itself holds the address of the `kubernetes` service.
node=10.77.0.1 service=10.79.0.1
ip link set lo up
ip link add node type veth peer name peer
ip address add $node/24 dev node
ip address add $service/32 dev node
ip link set peer up
ip link set node up

openssl ecparam -name prime256v1 -genkey -noout -out key.pem
openssl req -x509 -key key.pem -out cert.pem -subj /CN=twin-tests -days 2 \
  -addext "subjectAltName=IP:127.0.0.1,IP:$node,IP:$service"
echo "$ADMIN_TOKEN,admin,admin,system:masters" >tokens.csv
cat >node.kubeconfig <<END
{ "apiVersion": "v1", "kind": "Config", "current-context": "node",
  "clusters": [{ "name": "node", "cluster": { "server": "https://$node", "certificate-authority": "$PWD/cert.pem" } }],
  "users": [{ "name": "node", "user": { "token": "$ADMIN_TOKEN" } }],
  "contexts": [{ "name": "node", "context": { "cluster": "node", "user": "node" } }] }
END
mkdir /run/cni-settings
cat >/run/cni-settings/pods.conflist <<END
{ "cniVersion": "0.4.0", "name": "pods", "plugins": [{ "type": "bridge", "bridge": "pods", "isGateway": true,
  "ipam": { "type": "host-local", "subnet": "10.78.0.0/22", "routes": [{ "dst": "0.0.0.0/0" }] } }] }
END
cat >containerd.toml <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/twin-test-bare:latest"
  restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "/run/cni-settings"
END
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: { memory.available: 1Mi }
failSwapOn: false
# Without cgroups for pods, the kubelet crashes when it takes a container to need resizing.
featureGates: { KubeletInUserNamespace: true, InPlacePodVerticalScaling: false }
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ""
END

etcd --data-dir /var/lib/etcd --unsafe-no-fsync --log-level error &
containerd --config containerd.toml --log-level warn &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $node --secure-port 443 \
  --tls-cert-file cert.pem --tls-private-key-file key.pem --token-auth-file tokens.csv --authorization-mode RBAC \
  --service-account-issuer twin-tests --service-account-key-file key.pem --service-account-signing-key-file key.pem \
  --disable-admission-plugins TaintNodesByCondition --allow-privileged \
  --service-cluster-ip-range 10.79.0.0/24 --kubelet-preferred-address-types InternalIP &
socat -b 262144 UNIX-LISTEN:api.sock,fork,backlog=256 "TCP:$node:443,nodelay" 2>/dev/null &
socat UNIX-LISTEN:mcp.sock,fork "TCP:$node:8946" 2>/dev/null &

until [[ -S /run/containerd/containerd.sock ]]; do sleep 0.2; done
ctr -n k8s.io images import "$3"
until kubectl --kubeconfig node.kubeconfig get --raw /readyz &>/dev/null; do sleep 0.5; done
kube-controller-manager --kubeconfig node.kubeconfig --leader-elect=false --secure-port 0 --root-ca-file cert.pem \
  --controllers deployment,replicaset,serviceaccount,root-ca-cert-publisher &
kube-scheduler --kubeconfig node.kubeconfig --leader-elect=false --secure-port 0 &
kubelet --kubeconfig node.kubeconfig --config kubelet.yaml --hostname-override node --node-ip $node &
wait -n
