import type { ReactElement } from "react";
import { type Params, path, useSession } from "../../api/client";
import { change } from "../../api/data";
import type { Role, User } from "../../api/types";
import { day, words } from "../../format";
import { Ask } from "../../ui/dialogs";
import type { Field } from "../../ui/fields";
import { Act, Badge, Facts, Page, Panel } from "../../ui/parts";
import { Listing } from "../../ui/table";
import { Tokens } from "./account";

const ROLES: Record<Role, string> = {
  employee: "Searches what the sources now let them read.",
  reviewer: "Reads, tags and redacts within their matters.",
  counsel: "Searches everything, and runs every matter, hold and production.",
  "records-manager": "Searches everything, and runs sources, the file plan and disposition.",
  auditor: "Only reads, until a set day, and sees no matter's name, queries or notes.",
  administrator: "Does everything, and manages users.",
  receiver: "Is another archive, which takes in all that this one has by a token.",
};

function fieldsOf(matters: string[], user?: User): Field[] {
  return [
    {
      name: "role",
      label: "Role",
      type: "select",
      value: user?.role,
      half: true,
      options: Object.keys(ROLES).map((role) => [role, words(role)]),
    },
    {
      name: "until",
      label: "Last day",
      type: "date",
      value: user?.until && day(user.until),
      half: true,
      hint: "An auditor needs one.",
    },
    { name: "full_name", label: "Full name", value: user?.full_name, half: true },
    { name: "mail", label: "Mail address", value: user?.mail, half: true },
    {
      name: "new_password",
      label: "Temporary password",
      type: "new-password",
      half: true,
      hint: "Leave it empty for single sign-on.",
    },
    {
      name: "custodian",
      label: "Custodian",
      value: user?.custodian,
      half: true,
      hint: "Whose hold notices are theirs.",
    },
    {
      name: "matters",
      label: "A reviewer's matters",
      type: "several",
      value: user?.matters,
      options: matters,
    },
    {
      name: "accounts",
      label: "An employee's accounts",
      type: "lines",
      value: user?.accounts,
      half: true,
      hint: "At the sources, one to a line.",
    },
    {
      name: "groups",
      label: "An employee's groups",
      type: "lines",
      value: user?.groups,
      half: true,
    },
  ];
}

const ordered = (values: Params): Params => ({
  ...values,
  temporary: Boolean(values.new_password),
});

export function Users(): ReactElement {
  const { matters, user: me } = useSession();
  const names = matters.map((matter) => matter.name);
  const add = (
    <Ask
      label="Add a user"
      className="main"
      submit="Add"
      fields={[{ name: "name", label: "Name to sign in with", required: true }, ...fieldsOf(names)]}
      run={(values) => change("POST", "/users", ordered(values))}
    />
  );
  const actions = (user: User): ReactElement => {
    const route = path`/users/${user.name}`;
    const off = user.state === "disabled";
    return (
      <>
        <Ask
          label="Change"
          title={`Change ${user.name}`}
          submit="Save"
          editing
          fields={fieldsOf(names, user)}
          run={(values) => change("PATCH", route, ordered(values))}
        />
        <Act
          disabled={user.name === me.name}
          run={() => change("PATCH", route, { enable: off, disable: !off })}
        >
          {off ? "Enable" : "Disable"}
        </Act>
      </>
    );
  };
  return (
    <Page
      title="Users"
      lead="Whoever can read the archive's folder on the server is bound by no role."
      actions={add}
    >
      <Panel title="Accounts">
        <Listing<User>
          route="/users"
          empty="There is no user."
          columns={[
            ["Name", (user) => <strong>{user.name}</strong>],
            ["Full name", (user) => user.full_name],
            ["Role", (user) => words(user.role)],
            ["Matters", (user) => user.matters.join(", ")],
            ["Last day", (user) => day(user.until)],
            ["Password", (user) => words(user.password)],
            ["State", (user) => <Badge>{user.state}</Badge>],
            ["", actions],
          ]}
        />
      </Panel>
      <Panel title="Roles">
        <Facts of={Object.entries(ROLES).map(([role, meaning]) => [words(role), meaning])} />
      </Panel>
      <Panel title="API tokens" lead="Each user issues their own.">
        <Tokens route="/tokens" />
      </Panel>
    </Page>
  );
}
