export { clockEnv, provideClock } from './clock.js';
export { provideLocales } from './locales.js';
