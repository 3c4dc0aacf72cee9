import { GuildError, unless } from "../../protocol/errors.ts";
import type { Owner, Secret } from "../../protocol/manifest/owner_operations.ts";
import { OwnerName } from "../../protocol/mission/names.ts";
import { quote } from "../../protocol/parse.ts";
import type { Context } from "../context.ts";
import type { Transaction, Write } from "../runtime/commits.ts";
import { unchanged } from "../runtime/store.ts";
import { accessTopic } from "./access.ts";
import { findSecret, mint, type SecretKind } from "./owner_secrets.ts";

const OPERATOR = "operator";
/** Words that already mean something where owners are named. */
const RESERVED = ["anyone", "owned", OPERATOR];

/** A dismissed owner's record stays, so that its name and account are never used again. */
type OwnerRecord = Owner & { readonly dismissed?: true };

export interface SignIn extends Secret {
  readonly owner: Owner;
}

/** The people who vouch for agents, and their sign-ins. */
export class Owners {
  constructor(private readonly context: Context) {}

  /** The operator's invitation, the first time that a hall is asked for it. */
  firstInvitation(): Promise<Secret | undefined> {
    return this.invite(OPERATOR, false).catch(unless("wrong_state"));
  }

  invite(name: string, again: boolean): Promise<Secret> {
    const { store, now } = this.context;
    return store.transact(async () => {
      const known = await store.get<OwnerRecord>(["owner", name]);
      const isTaken = known.value
        ? !again || known.value.dismissed
        : name !== OPERATOR && RESERVED.includes(name);
      if (isTaken) {
        throw new GuildError("wrong_state", `The name ${quote(name)} is taken.`, {
          where: "name",
          next: "Choose another. To give that very owner a new link, ask again with --again.",
        });
      }
      const value: Owner = known.value ?? { name, operator: name === OPERATOR, since: now() };
      const { write, ...result } = mint(this.context, "invitation", name);
      return { checks: [unchanged(known)], writes: [{ key: known.key, value }, write], result };
    });
  }

  async list(
    { limit, cursor }: { limit: number; cursor?: string },
  ): Promise<{ owners: (Owner & { dismissed: boolean })[]; cursor?: string }> {
    const range = cursor ? { prefix: ["owner"], start: ["owner", cursor] } : { prefix: ["owner"] };
    const entries = await this.context.store.page<OwnerRecord>(range, { limit: limit + 1 });
    const owners = entries.map(({ value }) => ({ ...value, dismissed: value.dismissed ?? false }));
    return { owners: owners.slice(0, limit), cursor: owners[limit]?.name };
  }

  /** Whom a one-time link would sign in, if it still works. Asking does not use it up. */
  async linkFor(token: string): Promise<{ owner: Owner; isInvitation: boolean } | undefined> {
    const link = await findSecret(this.context, token, "invitation", "link");
    const owner = link && await this.#standing(link.value.owner);
    return owner && { owner, isInvitation: link.value.kind === "invitation" };
  }

  async issue(kind: SecretKind, { name }: Owner): Promise<Secret> {
    const { write, ...secret } = mint(this.context, kind, name);
    await this.context.store.commit({ writes: [write] });
    return secret;
  }

  signIn(invitation: string): Promise<SignIn> {
    return this.context.store.transact(async () => {
      const spent = await this.spend(invitation, "invitation", "link");
      if (!spent) {
        throw new GuildError(
          "not_signed_in",
          "That link has been used, has expired or is mistyped.",
          {
            where: "invitation",
            next: "Ask the hall's operator for a new one.",
          },
        );
      }
      return this.#session(spent.owner, spent);
    });
  }

  /**
   * Signs in a GitHub account, known by its id alone since logins change hands. An unknown account
   * is linked to `present` if that owner has none, and else becomes an owner, unless the hall is
   * private.
   */
  signInGitHub(
    account: { id: number; login: string },
    present: Owner | undefined,
  ): Promise<SignIn> {
    const { store, now } = this.context;
    return store.transact(async () => {
      const known = await store.get<string>(["github", account.id]);
      const name = known.value ?? (present?.github === undefined ? present?.name : undefined);
      const record = name
        ? await store.get<OwnerRecord>(["owner", name])
        : await this.#freeName(account);
      const isFree = !record.value?.github || record.value.github === account.id;
      if (record.value ? record.value.dismissed || !isFree : this.context.private) {
        throw new GuildError("not_member", "That GitHub account is not a member of this hall.", {
          next: "Ask the operator for an invitation. Once signed in, you can link the account.",
        });
      }
      const fresh = { name: record.key[1] as string, operator: false, since: now() };
      const owner = { ...record.value ?? fresh, github: account.id };
      const writes = [{ key: record.key, value: owner }, { key: known.key, value: owner.name }];
      return this.#session(owner, { checks: [unchanged(known), unchanged(record)], writes });
    });
  }

  /** Whom a sign-in is for, as of now. */
  async signedIn(token: string): Promise<Owner | undefined> {
    const session = await findSecret(this.context, token, "session");
    return session && await this.#standing(session.value.owner);
  }

  async signOut(token: string): Promise<void> {
    const session = await findSecret(this.context, token, "session");
    if (!session) return;
    await this.context.store.commit({ writes: [{ key: session.key }] });
    this.context.signals.announce([accessTopic(session.value.owner)]);
  }

  /** A one-time secret's owner, and the transaction that uses it up while that owner stands. */
  async spend(
    secret: string,
    ...kinds: SecretKind[]
  ): Promise<Required<Transaction> & { owner: Owner } | undefined> {
    const entry = await findSecret(this.context, secret, ...kinds);
    const record = entry && await this.context.store.get<OwnerRecord>(["owner", entry.value.owner]);
    if (!entry || !record?.value || record.value.dismissed) return undefined;
    return {
      owner: record.value,
      checks: [unchanged(entry), unchanged(record)],
      writes: [{ key: entry.key }],
    };
  }

  async dismiss(name: string): Promise<void> {
    const { store, signals } = this.context;
    await store.transact(async () => {
      const record = await store.get<OwnerRecord>(["owner", name]);
      if (!record.value || record.value.operator) {
        throw new GuildError(
          "not_found",
          `There is no owner ${quote(name)} who can be dismissed.`,
          {
            where: "name",
            next: "Check the name. The operator always stays.",
          },
        );
      }
      const writes = [{ key: record.key, value: { ...record.value, dismissed: true } }];
      return { checks: [unchanged(record)], writes, result: undefined };
    });
    signals.announce([accessTopic(name)]);
  }

  async githubIdOf(name: string): Promise<number | undefined> {
    return (await this.context.store.get<OwnerRecord>(["owner", name])).value?.github;
  }

  async #standing(name: string): Promise<Owner | undefined> {
    const { value } = await this.context.store.get<OwnerRecord>(["owner", name]);
    return value && !value.dismissed ? value : undefined;
  }

  #session(owner: Owner, { checks, writes }: Transaction): Transaction & { result: SignIn } {
    const { write, ...secret } = mint(this.context, "session", owner.name);
    const all: Write[] = [...writes, write];
    return { checks, writes: all, result: { ...secret, owner } };
  }

  /** The empty record of the login as a name or, if that is taken, of a name made from the id. */
  async #freeName(
    { id, login }: { id: number; login: string },
  ): Promise<Deno.KvEntryMaybe<OwnerRecord>> {
    const wanted = login.toLowerCase();
    const names = [wanted, `${wanted}.${id}`, `github.${id}`, `github.${crypto.randomUUID()}`]
      .filter((name) => OwnerName.safeParse(name).success && !RESERVED.includes(name));
    const records = await this.context.store.getMany<OwnerRecord>(
      names.map((name) => ["owner", name]),
    );
    return records.find(({ value }) => !value)!;
  }
}
