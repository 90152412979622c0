import type { Time } from "./common";

export type Role =
  | "administrator"
  | "records-manager"
  | "counsel"
  | "reviewer"
  | "auditor"
  | "employee"
  | "receiver";

export interface User {
  name: string;
  role: Role;
  full_name: string | null;
  mail: string | null;
  custodian: string | null;
  accounts: string[];
  groups: string[];
  matters: string[];
  until: Time | null;
  password: "set" | "temporary" | "none";
  state: "active" | "disabled" | "expired";
}

export interface Session {
  user: User;
  by: "password" | "proxy" | "token";
  matters: { name: string; description: string | null; state: "open" | "closed" }[];
  /** Those that the user's role allows, as "GET /api/search". */
  routes: string[];
  /** Within which a folder may be made a source. */
  folders: string[];
}

export interface Token {
  id: string;
  name: string;
  user: string | null;
  state: string;
  until: Time | null;
  issued_at: Time;
}

export interface NewToken {
  id: string;
  secret: string;
}

export interface Revocation {
  id: string;
  state: string;
}

export interface Alert {
  id: string;
  name: string;
  user: string | null;
  matter: string | null;
  saved: string | null;
  query: string | null;
  mail: string[];
  webhook: string | null;
  state: "active" | "failing" | "stopped";
  cause: string | null;
  sent_at: Time | null;
  /** Of a webhook, when it is added. */
  secret?: string | null;
}

export interface AlertTry {
  to: string;
  sent: boolean;
  failure: string | null;
}

export interface MailSettings {
  configured: boolean;
  server?: string | null;
  security?: string | null;
  sender?: string | null;
  origin?: string | null;
}
