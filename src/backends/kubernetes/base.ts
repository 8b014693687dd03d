import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import { readJson, writeJson } from '../../support/json-file.js';
import { authorityOf } from '../../support/network/host.js';
import type { GuestSystem } from '../backend.js';
import { newMachineId } from '../guest/machine.js';
import { ownerIds } from '../remote/owner.js';
import { baseImage, readSurvey, type Survey, surveyScript } from '../remote/survey.js';
import type { Cluster } from './cluster.js';
import { execIn } from './exec.js';
import { discardPod, startPod } from './pods.js';
import type { PodSettings } from './settings.js';

/** A tag may move, so it is looked at again after this long. */
const freshMs = 60 * 60_000;
/** For one run. The cluster queues what it has no room for. */
const podsAtOnce = 4;

/** The image that every pod starts from, as a pod of it showed. */
export interface Base {
  /** By digest where the registry gave one, so that all nodes run the same. */
  image: string;
  imageId: string;
  survey: Survey;
  /** `host:port` of the API server, as pods would call it. */
  apiAddresses: string[];
  seenAtMs: number;
}

export async function describeBase(cluster: Cluster, settings: PodSettings): Promise<Base> {
  const key = keyOf(cluster.server, cluster.namespace, baseImage(), surveyScript);
  const path = cachePath('kubernetes', 'surveys', `${key}.json`);
  const known = readJson<Base>(path);
  if (known && Date.now() - known.seenAtMs < freshMs) return known;
  const base = await survey(cluster, settings, baseImage());
  mkdirSync(dirname(path), { recursive: true });
  writeJson(path, base);
  return base;
}

export function systemOf({ imageId, survey }: Base, { cpus, allowsOpenNetwork }: PodSettings): GuestSystem {
  const { arch, description } = survey;
  const open =
    "TWIN_POD_OPEN_NETWORK is set: machines may reach their node and the cluster's network without twin's proxy.";
  return {
    id: keyOf('kubernetes', imageId, arch),
    arch,
    description,
    cpus,
    capacity: podsAtOnce,
    runsHostPrograms: false,
    caveats: allowsOpenNetwork ? [open] : [],
  };
}

async function survey(cluster: Cluster, settings: PodSettings, image: string): Promise<Base> {
  const announced = await cluster.ownAddresses();
  const id = newMachineId();
  const pod = await startPod(
    cluster,
    { id, runId: 'survey', state: 'running', owner: ownerIds().own, image },
    settings,
  );
  try {
    const script = `echo "api=$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT"${surveyScript}`;
    const pipe = await execIn(cluster, id, ['/bin/sh', '-c', script]);
    const output = await cluster.ask('run the image', () => pipe.said()).finally(() => pipe.destroy());
    const [, host, port] = /^api=(\S+) (\d+)$/m.exec(output) ?? [];
    const service = host ? [authorityOf(host, Number(port))] : [];
    const { image: fullName = image, imageID: imageId = image } = pod.status?.containerStatuses?.[0] ?? {};
    return {
      image: imageId.startsWith(`${fullName.replace(/:[^/]*$/, '')}@sha256:`) ? imageId : image,
      imageId,
      survey: readSurvey(output, image),
      apiAddresses: [...service, ...announced],
      seenAtMs: Date.now(),
    };
  } finally {
    await discardPod(cluster, id);
  }
}
