import { openBackend } from '../../../src/backends/index.js';
import { backendContract } from '../../support/backend-contract.js';
import { scratch } from '../../support/twin.js';

backendContract('local', () => {
  process.env.TWIN_HOME = scratch();
  return openBackend('local');
});
