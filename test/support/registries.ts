import { defaultRegistries } from '../../src/ecosystems/registries.js';

export const publicRegistries = await defaultRegistries();
