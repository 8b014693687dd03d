interface Description {
  /** What happened, and what to do next. */
  text: string;
  /** The label of the button that does it. */
  action?: string;
}

const askAgain = 'To go on, ask whoever sent the link for a new one.';

const descriptions = {
  connecting: { text: 'Connecting…' },
  connected: { text: 'Connected' },
  sessionEnded: {
    text: 'The session has ended. The machine runs on, with its files.',
    action: 'Start a new session',
  },
  saved: {
    text: `The machine was stopped, and its edits are saved as a patch on the computer that stopped it. ${askAgain}`,
  },
  none: { text: `The machine was stopped. It had no edits to save. ${askAgain}` },
  unsaved: {
    text: `The machine was stopped, and some of its edits could not be saved. Whoever stopped it has the rest. ${askAgain}`,
  },
  passwordReplaced: {
    text: 'Disconnected: the password was replaced. Ask whoever sent the link for the new link and password.',
    action: 'Sign in again',
  },
  silent: {
    text: 'Disconnected: the network went silent, and your keys are not sent. Check your connection. This page keeps trying.',
    action: 'Try now',
  },
  unreachable: {
    text: 'Disconnected: the network is down or the machine has stopped. This page keeps trying. If it lasts, ask whoever sent the link.',
    action: 'Try now',
  },
  noSession: {
    text: 'Disconnected: the machine does not answer. This page keeps trying. If it lasts, ask whoever sent the link.',
    action: 'Try now',
  },
  noSocket: {
    text: 'Disconnected: the page loads but its terminal does not. A proxy or tunnel may be blocking WebSockets. This page keeps trying.',
    action: 'Try now',
  },
} satisfies Record<string, Description>;

export type State = keyof typeof descriptions;

export function describe(state: State): Description {
  return descriptions[state];
}
