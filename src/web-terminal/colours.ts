/** The terminal's defaults. Programs that ask are told these, whoever is watching. */
export const colours = { foreground: '#d8dee9', background: '#14171c' };
