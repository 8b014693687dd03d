import { guestPaths } from '../../support/guest-paths.js';

export const OWN = `${guestPaths.root}/jvm`;
export const TRUST_STORE = `${OWN}/authorities.jks`;
/** The JDK's own default. The store holds only public certificates. */
export const TRUST_STORE_PASSWORD = 'changeit';
