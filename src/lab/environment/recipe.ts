import { posix } from 'node:path';
import type { NetworkPolicy, Upload } from '../../backends/backend.js';
import { offline } from '../../backends/backend.js';
import type { InstallPlan, Step } from '../../ecosystems/ecosystem.js';
import { isReusable } from '../../ecosystems/reusable.js';
import { keepOnly } from '../../source/edit-tree.js';
import { gitChangesUpload, gitFolderUpload } from '../../source/git-folder.js';
import type { Snapshot } from '../../source/snapshot.js';
import { differenceBetween, treeUpload } from '../../source/transfer.js';
import type { Tree } from '../../source/tree.js';
import type { Uncommitted } from '../../source/uncommitted.js';
import type { StepName } from '../journal.js';
import { privateSourceIn } from './private-source.js';
import { contentEdits } from './untouched.js';

/** One layer of a recipe: files are uploaded, then steps run. */
export interface Stage extends StepName {
  /** Stands for the uploads in the layer's key. */
  content: unknown;
  uploads(): Promise<Upload[]>;
  steps: Step[];
  network: NetworkPolicy;
  /** A file, sent here or beneath, that keeps an install from public addresses. */
  privateFile?: string;
  /** The tree whose files are watched while the steps run. */
  watched?: Tree;
}

/** A fixed library, to install in place of every copy. */
export interface Replacement {
  name: string;
  ecosystem: string;
  /** Covers the packed file's content. */
  key: unknown;
  upload(): Promise<Upload>;
}

interface RecipeInput {
  plans: InstallPlan[];
  replacement: Replacement | undefined;
  snapshot: Snapshot;
  captured: Snapshot;
  /** For a fix, the state that the baseline ran. */
  unfixed: Snapshot | undefined;
  /** The state that was built first, whose build an edit may only update. */
  firstBuilt: Snapshot | undefined;
  /** The commit to check out. The snapshot goes on top as a difference, so many share one checkout. */
  anchor: Snapshot;
  uncommitted: Uncommitted;
  crlf: boolean;
  setup: string | undefined;
  /** What an install may reach while it holds no private source, and once it does. */
  installNetworks: Record<'open' | 'closed', NetworkPolicy>;
  /** What code that sees this source may reach. */
  networkFor(source: Snapshot): NetworkPolicy;
}

/** What goes above the checkout. */
export interface Top {
  /** The build that `stage` updates. */
  earlier?: Stage;
  stage?: Stage;
  /** What each fork still needs: a difference too small to be worth a layer. */
  forkUploads(): Promise<Upload[]>;
}

export interface Recipe {
  dependencies: Stage[];
  checkout: Stage;
  top: Top;
  /** The baseline's project layer, which serves instead if its steps touched none of the edited files. */
  reusable?: Top & { stage: Stage } & { tree: Tree; edited: string[] };
}

export function recipeFor(input: RecipeInput): Recipe {
  const { plans, snapshot, unfixed, firstBuilt, anchor, uncommitted, crlf, setup } = input;
  const steps = [
    ...plans.flatMap((plan) => plan.project),
    ...(setup ? [{ id: 'setup', title: `set up (${setup})`, script: setup }] : []),
  ];
  const installs = plans.flatMap((plan) => dependenciesStages(plan, input));
  const dependencies = closedOncePrivate(withReplacement(installs, input), input.installNetworks.closed);
  const below = { dependencies, checkout: checkoutStage(input) };
  const isNear = ({ tree }: Snapshot): boolean => differenceBetween(tree, snapshot.tree, crlf).isSmall;
  const uploadsBetween = async (from: Snapshot, to: Snapshot): Promise<Upload[]> => {
    const difference = differenceBetween(from.tree, to.tree, crlf);
    if (difference.isEmpty && from.commit === to.commit) return [];
    return Promise.all([difference.upload(), gitChangesUpload(anchor, to, uncommitted, difference.isSmall)]);
  };
  if (steps.length === 0 && isNear(anchor))
    return { ...below, top: { forkUploads: () => uploadsBetween(anchor, snapshot) } };
  const mayServeFixes = steps.length > 0 && steps.every(isReusable);
  const topOn = (written: Snapshot): Top & { stage: Stage } => ({
    stage: {
      id: 'write-changes',
      title: 'write the changed files',
      content: [written.commit, written.tree.id, written.linked.id, uncommitted],
      uploads: () => uploadsBetween(anchor, written),
      steps,
      network: steps.length > 0 ? input.networkFor(written) : offline,
      watched: mayServeFixes && !unfixed ? written.tree : undefined,
    },
    forkUploads: () => uploadsBetween(written, snapshot),
  });
  const recipe = { ...below, top: topOn(snapshot) };
  if (firstBuilt && isNear(firstBuilt) && updatesAfter(steps, contentEdits(firstBuilt.tree, snapshot.tree))) {
    const stage = { ...recipe.top.stage, uploads: () => uploadsBetween(firstBuilt, snapshot) };
    return { ...below, top: { ...recipe.top, earlier: topOn(firstBuilt).stage, stage } };
  }
  if (!mayServeFixes || !unfixed || !isNear(unfixed)) return recipe;
  const edited = contentEdits(unfixed.tree, snapshot.tree);
  return edited ? { ...recipe, reusable: { ...topOn(unfixed), tree: unfixed.tree, edited } } : recipe;
}

function updatesAfter(steps: Step[], edited: string[] | null): boolean {
  const notices = (path: string): boolean =>
    /\.(?:md|rst)$/.test(path) ||
    steps.every((step) => step.updatesAfter?.includes(posix.extname(path).slice(1)));
  return (
    steps.length > 0 &&
    steps.every((step) => step.updatesAfter) &&
    Boolean(edited?.length && edited.every(notices))
  );
}

/** A layer for each step, so that other pins share the install beneath them. */
function dependenciesStages(plan: InstallPlan, input: RecipeInput): Stage[] {
  const { tree } = input.snapshot;
  const inputs = [...new Set(plan.inputs)].filter((path) => tree.has(path)).sort();
  const first = plan.dependencies.findIndex((step) => !step.beforeInputs);
  return plan.dependencies.map((step, at) => {
    const paths = at === first ? inputs : [];
    return {
      id: step.id,
      title: step.title,
      content: paths.map((path) => [path, tree.entries.get(path)]),
      uploads: async () => (paths.length > 0 ? [treeUpload(await keepOnly(tree, paths), false)] : []),
      steps: [step],
      network: input.installNetworks.open,
      privateFile: at === first ? privateSourceIn(plan, input) : undefined,
    };
  });
}

/** A machine holds all the layers beneath its own, whichever language they are for. */
function closedOncePrivate(stages: Stage[], closed: NetworkPolicy): Stage[] {
  let privateFile: string | undefined;
  return stages.map((stage) => {
    privateFile ??= stage.privateFile;
    return privateFile && stage.steps.length > 0 ? { ...stage, network: closed, privateFile } : stage;
  });
}

function withReplacement(stages: Stage[], { replacement }: RecipeInput): Stage[] {
  if (!replacement) return stages;
  const first = stages.findIndex(({ steps }) => steps.some((step) => step.usesReplacement));
  const shared = first < 0 ? stages : stages.slice(0, first);
  const copy: Stage = {
    id: 'copy-library',
    title: `copy the packed ${replacement.name}`,
    content: replacement.key,
    uploads: async () => [await replacement.upload()],
    steps: [],
    network: offline,
    privateFile: `the packed ${replacement.name}`,
  };
  return [...shared, copy, ...stages.slice(shared.length)];
}

function checkoutStage({ anchor, crlf }: RecipeInput): Stage {
  return {
    id: 'check-out',
    title: `check out ${anchor.commit.slice(0, 12)}`,
    content: [anchor.commit, anchor.tree.id, crlf],
    uploads: async () => [await gitFolderUpload(anchor, crlf), treeUpload(anchor.tree, crlf)],
    steps: [],
    network: offline,
  };
}
