import { InvalidInputError } from '../common/errors.ts';
import { expectKey, suggestName } from '../common/expect.ts';

/** Things with unique names, in the order they were added: the tasks of a process, or the drivers of a task. */
export class Roster<Member> {
  readonly #kind: string;
  #members = new Map<string, Member>();

  constructor(kind: string) {
    this.#kind = kind;
  }

  all(): Member[] {
    return [...this.#members.values()];
  }

  has(name: string): boolean {
    return this.#members.has(name);
  }

  /** False once the member is removed, even if another has taken its name. */
  holds(name: string, member: Member): boolean {
    return this.#members.get(name) === member;
  }

  get(name: string): Member {
    const member = this.#members.get(expectKey(name, `A ${this.#kind}'s name`));
    if (member) return member;
    const known = [...this.#members.keys()];
    const remedy = known.length > 0 ? suggestName(name, known) : 'Define it first.';
    throw new InvalidInputError(`Unknown ${this.#kind} ${JSON.stringify(name)}. ${remedy}`);
  }

  add(name: string, member: Member): void {
    this.#expectFree(name);
    this.put(name, member);
  }

  put(name: string, member: Member): void {
    this.#members.set(name, member);
  }

  /** The member keeps its place in the order. */
  renameIfHeld(from: string, to: string, member: Member): void {
    if (from === to || !this.holds(from, member)) return;
    this.#expectFree(to);
    this.#members = new Map([...this.#members].map(([name, each]) => [name === from ? to : name, each]));
  }

  remove(name: string, member: Member): void {
    if (this.holds(name, member)) this.#members.delete(name);
  }

  #expectFree(name: string): void {
    if (!this.has(name)) return;
    throw new InvalidInputError(
      `A ${this.#kind} named ${JSON.stringify(name)} already exists. Choose another name, or remove that one first.`,
    );
  }
}
