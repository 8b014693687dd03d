/** Ends a run whose verdict twin cannot know. The message says what to do next. */
export class Inconclusive extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
    this.name = 'Inconclusive';
  }

  get reason(): { code: string; message: string } {
    return { code: this.code, message: this.message };
  }
}
