import type { Evidence, RunExperiment } from '../../verdict/evidence.js';

const TREES: Record<RunExperiment['tree'], string> = {
  unfixed: 'code without the fix',
  commit: "commit without the reporter's diff",
  fixed: 'fix',
  'original-checks': 'fix under the original checks',
  'original-settings': 'fix under the original settings',
  'new-checks': "fix's checks on the unfixed code",
};
const PLACES: Record<RunExperiment['conditions'], string> = {
  reporter: '',
  fresh: 'without the trigger',
  defaults: "on the project's defaults",
  'far-east': 'in the far east',
  'far-west': 'in the far west',
};

/** Names a run in progress lines and the log. */
export function labelOf(
  { tree, alteration, command, stage, conditions, runtime }: RunExperiment,
  { question }: Evidence,
): string {
  const wider = `${question.wider.kind === 'also' ? 'wider command' : 'related tests'}${stage === undefined ? '' : ` (part ${stage + 1})`}`;
  const subject = command === 'wider' ? `${wider} on the ${TREES[tree]}` : TREES[tree];
  const isForNames = command === 'named' && tree !== 'original-checks';
  return [
    subject,
    isForNames && 'with test names',
    alteration && `trying: ${alteration.name}`,
    PLACES[conditions],
    (command === 'changed' || command === 'failing') && `${command} test files`,
    runtime && `on ${runtime}`,
  ]
    .filter(Boolean)
    .join(', ');
}
