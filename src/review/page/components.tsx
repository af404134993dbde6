import type { ComponentChildren, JSX } from "preact";
import type { Schema } from "../../model/schema.js";
import type { ToolListing } from "../../plan/listing.js";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import type { DescriptionSection } from "../item.js";
import type { Finding } from "../lint/rule.js";

export const SECTION_LABELS: Record<DescriptionSection, string> = {
  does: "Summary",
  when: "When to use",
  avoid: "When not to use",
  returns: "Returns",
};

type ButtonProps = JSX.IntrinsicElements["button"] & { label?: string; shortcut?: string };

export function Button({ label, children, shortcut, ...attributes }: ButtonProps): JSX.Element {
  return (
    <button type="button" {...attributes}>
      {label ?? children} {shortcut && <kbd>{shortcut}</kbd>}
    </button>
  );
}

export function Card(props: {
  title: string;
  aside?: ComponentChildren;
  kind?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class={`card ${props.kind ?? ""}`} aria-label={props.title}>
      <header>
        <h3>{props.title}</h3>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Tag({ kind }: { kind: string }): JSX.Element {
  return <span class={`tag ${kind}`}>{kind}</span>;
}

export function FindingList({ findings, onAccept }: { findings: Finding[]; onAccept?(id: string): void }): JSX.Element {
  return (
    <ul class="findings">
      {findings.map(({ severity, rule, reason, fix }) => (
        <li key={rule + reason} class={severity}>
          <Tag kind={severity} />
          <div>
            <p>
              {escapeInvisibleCharacters(reason)} <code class="muted">{rule}</code>
            </p>
            <p class="muted">{escapeInvisibleCharacters(fix)}</p>
          </div>
          {onAccept && severity === "error" && <Button label="False positive…" onClick={() => onAccept(rule)} />}
        </li>
      ))}
    </ul>
  );
}

export function ListingView({ listing }: { listing: ToolListing }): JSX.Element {
  return (
    <>
      <p class="description preformatted">{escapeInvisibleCharacters(listing.description)}</p>
      <FieldList schema={listing.inputSchema} />
    </>
  );
}

function FieldList({ schema: { properties = {}, required = [] } }: { schema: Schema }): JSX.Element {
  return (
    <ul class="fields">
      {Object.entries(properties).map(([name, schema]) => {
        const valueSchema = schema.items ?? schema;
        const description = [schema.description, schema.items?.description].filter(Boolean).join(" ");
        return (
          <li key={name}>
            <code>{escapeInvisibleCharacters(name)}</code>{" "}
            <span class="muted">
              {String(valueSchema.type)}
              {schema.items && "[]"}
              {schema.minimum !== undefined && `, minimum ${schema.minimum}`}
              {schema.maximum !== undefined && `, maximum ${schema.maximum}`}
            </span>{" "}
            {required.includes(name) && <span class="required">required</span>}
            <p>{escapeInvisibleCharacters(description)}</p>
            {valueSchema.enum && <ChipList values={valueSchema.enum.map(String)} />}
            {valueSchema.properties && <FieldList schema={valueSchema} />}
          </li>
        );
      })}
    </ul>
  );
}

export function ChipList({ values }: { values: string[] }): JSX.Element {
  return (
    <p class="chips">
      {values.map((value) => (
        <code key={value}>{escapeInvisibleCharacters(value)}</code>
      ))}
    </p>
  );
}
