import { ApiException, CoreApi, CoreV1Api, KubeConfig } from '@kubernetes/client-node';
import { messageOf, TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { inTime } from '../remote/in-time.js';

/** What the client library assumes when it finds no configuration. */
const madeUpServer = 'http://localhost:8080';

/** One namespace of a cluster, found as `kubectl` finds it. Its failures are `TwinError`s. */
export class Cluster {
  readonly config = new KubeConfig();
  readonly server: string;
  readonly namespace: string;
  readonly core: CoreV1Api;

  constructor() {
    const hint = 'Set KUBECONFIG to a file with a current context.';
    try {
      this.config.loadFromDefault(undefined, true);
    } catch (cause) {
      throw new TwinError('no-cluster', `the kubeconfig cannot be read: ${messageOf(cause).split('\n')[0]}`, {
        hint,
      });
    }
    const server = this.config.getCurrentCluster()?.server;
    if (!server || server === madeUpServer)
      throw new TwinError('no-cluster', 'no cluster is configured', { hint });
    this.server = server.replace(/\/$/, '');
    const context = this.config.getContextObject(this.config.getCurrentContext());
    this.namespace = process.env.TWIN_NAMESPACE || context?.namespace?.trim() || 'default';
    this.core = this.config.makeApiClient(CoreV1Api);
  }

  /** `doing` completes "would not". A refusal has the code `cluster-<HTTP status>`. */
  ask<T>(doing: string, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return inTime(request, 60_000).catch((cause) => {
      throw cause instanceof ApiException ? refusal(doing, cause.code, cause.body) : this.unreachable(cause);
    });
  }

  /** `host:port`, as the API server announces itself. */
  async ownAddresses(): Promise<string[]> {
    const versions = await this.ask('describe itself', () =>
      this.config.makeApiClient(CoreApi).getAPIVersions(),
    );
    return versions.serverAddressByClientCIDRs.map(({ serverAddress }) => serverAddress);
  }

  private unreachable(cause: unknown): TwinError {
    const why = printable(messageOf(cause)).replace(/^request to \S+ failed, reason: /, '');
    return new TwinError('no-cluster', `the cluster at ${this.server} does not answer (${why})`, {
      hint: 'Check it with `kubectl get pods`.',
      cause,
    });
  }
}

function refusal(doing: string, status: number, body: unknown): TwinError {
  const said = printable(statusMessage(String(body))).slice(0, 500);
  const hints: Record<number, string> = {
    401: 'Log in to the cluster again, or renew the token in the kubeconfig.',
    403: "twin needs the role in its deploy/kubernetes folder, in TWIN_NAMESPACE or the context's namespace.",
  };
  return new TwinError(`cluster-${status}`, `the cluster would not ${doing}: ${said}`, {
    hint: hints[status],
  });
}

function statusMessage(body: string): string {
  try {
    return String(JSON.parse(body).message ?? body);
  } catch {
    return body;
  }
}
