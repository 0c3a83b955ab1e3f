import type { BuiltInSample } from "../../backend/types";
import { SelectField } from "../../components/fields";

interface Props {
  samples: BuiltInSample[];
  /** `VENDOR:NAME` */
  value: string;
  onChange: (value: string) => void;
}

const fullName = ({ vendor, name }: BuiltInSample) => `${vendor}:${name}`;

export function SamplePicker({ samples, value, onChange }: Props) {
  const [vendor = ""] = value.split(":");
  const vendors = new Map(samples.map((sample) => [sample.vendor, sample.vendor_title]));
  const ofVendor = (wanted: string) => samples.filter((sample) => sample.vendor === wanted);
  const options = ofVendor(vendor).map((sample) => ({
    value: fullName(sample),
    label: sample.events > 1 ? `Story: ${sample.name} (${sample.events} events)` : sample.name,
  }));

  function chooseVendor(chosen: string) {
    const [first] = ofVendor(chosen);
    if (first) onChange(fullName(first));
  }

  return (
    <div className="sample-picker">
      <SelectField
        label="Vendor"
        options={Array.from(vendors, ([value, label]) => ({ value, label }))}
        value={vendor}
        onChange={chooseVendor}
      />
      <SelectField label="Sample or story" options={options} value={value} onChange={onChange} />
      <p className="hint">{samples.find((sample) => fullName(sample) === value)?.description}</p>
    </div>
  );
}
