import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { MissingVariable, ProjectChoice, TestOutline } from "../../backend/types";
import { ErrorCallout } from "../../components/Callout";
import { CheckField, SelectField, TextField, useFields } from "../../components/fields";
import { PathField } from "../../components/PathField";
import { Tag } from "../../components/Status";
import { shortTarget } from "../../format/target";
import { ConsentCallout } from "../../project/ConsentCallout";
import { VariableFields } from "../../project/VariableFields";
import { projectFile } from "../../state/project";
import { useWorkspace } from "../../state/workspace";
import { lastSource } from "../runs";
import { RunForm } from "./RunForm";
import { signerOf, signerOptions, TYPED_SECRET, toSecret, typedIn } from "./signers";

/** The form as it was for the latest run of the project that is open. */
function useProjectFields() {
  const { endpoints } = useWorkspace().overview;
  const [file, source] = [projectFile.get() ?? "", lastSource.get()];
  const last =
    source && "project" in source && source.project.file === file ? source.project : null;
  const secret = last?.secret;
  const endpoint = endpoints.find(
    ({ id }) => secret && "endpoint" in secret && id === secret.endpoint,
  );
  return useFields({
    file,
    test: last?.test ?? "",
    chaos: last?.chaos ?? false,
    signer: endpoint ? signerOf(endpoint) : TYPED_SECRET,
    typed: typedIn(secret),
    variables: last?.variables ?? {},
    agreed: "",
  });
}

export function ProjectTestsDialog({ onClose }: { onClose: () => void }) {
  const { endpoints } = useWorkspace().overview;
  const { fields, update, bind } = useProjectFields();
  const { file, test, chaos, signer, typed, variables, agreed } = fields;
  const secret = toSecret(endpoints, signer, typed);
  const choice: ProjectChoice = { file, test: test || null, chaos, secret, variables, agreed };
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["project-tests", file, test, chaos, signer],
    queryFn: () => call("project_tests", { choice }),
    enabled: file.trim() !== "",
    placeholderData: keepPreviousData,
    // The file may be edited while this is open.
    refetchInterval: 1000,
  });
  const found = error || !file.trim() ? undefined : data;
  const needsConsent = found !== undefined && found.consent.sentences.length > 0;
  const hasAgreed = !needsConsent || agreed === found.consent.fingerprint;
  const signers = signerOptions(endpoints);

  // Secrets that were given for one project do not follow to another.
  const changeFile = (file: string) =>
    update({ file, test: "", signer: TYPED_SECRET, typed: "", variables: {} });

  return (
    <RunForm
      title="Run a project's tests"
      source={{ project: { ...choice, file: found?.path ?? file } }}
      isReady={found !== undefined && !isPlaceholderData && hasAgreed}
      reminder={!hasAgreed && "First tick what you agree to."}
      onStart={() => found && projectFile.set(found.path)}
      onClose={onClose}
    >
      <PathField
        kind="folder"
        label="Project"
        placeholder="The folder that has creel.toml"
        value={file}
        onChange={changeFile}
      />
      {error && <ErrorCallout error={error} tone="warning" />}
      {(test || (found && found.names.length > 1)) && (
        <SelectField
          label="Test"
          options={[
            { value: "", label: "All tests" },
            ...(found?.names ?? [test]).map((value) => ({ value, label: value })),
          ]}
          {...bind("test")}
        />
      )}
      {found && (
        <>
          <Outlines tests={found.chosen} />
          {needsConsent && (
            <ConsentCallout
              consent={found.consent}
              value={hasAgreed}
              onChange={(on) => update({ agreed: on ? found.consent.fingerprint : "" })}
            />
          )}
          {(chaos || found.chosen.some((it) => !it.chaos)) && (
            <CheckField label="Add chaos" {...bind("chaos")} />
          )}
          {signers.length > 1 && (
            <SelectField label="Sign with" options={signers} {...bind("signer")} />
          )}
          {signer === TYPED_SECRET && found.chosen.some((it) => it.secret_env === null) && (
            <TextField
              label="Signing secret"
              type="password"
              placeholder="It is not saved"
              {...bind("typed")}
            />
          )}
          <VariableFields
            names={found.variables}
            asked={found.variables.map((name) => describeVariable(name, found.chosen))}
            values={variables}
            onChange={(variables) => update({ variables })}
          />
        </>
      )}
    </RunForm>
  );
}

function describeVariable(name: string, tests: TestOutline[]): MissingVariable {
  const purpose = tests.some(({ secret_env }) => secret_env === name)
    ? "the secret that your handler verifies with"
    : "part of a test's target or headers";
  return { name, purpose, is_optional: false };
}

function Outlines({ tests }: { tests: TestOutline[] }) {
  return (
    <ul className="test-outlines" aria-label="Tests">
      {tests.map(({ name, scenarios, target, chaos }) => (
        <li key={name}>
          <b>{name}</b>{" "}
          <span className="dim">
            sends {scenarios.join(", ")} to {shortTarget(target)}
          </span>{" "}
          {chaos && <Tag>Chaos</Tag>}
        </li>
      ))}
    </ul>
  );
}
