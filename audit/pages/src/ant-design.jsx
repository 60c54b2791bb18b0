import { Button, Descriptions, Dropdown, Flex, Segmented, Select, Statistic, Table, Tabs, Tag, Tree } from "antd";
import { createRoot } from "react-dom/client";
import { ports, sailings } from "../fleet.js";

const columns = ["code", "boat", "seats"].map((key) => ({ title: key, dataIndex: key, sorter: true }));
const tabs = [
  { key: "now", label: "Underway", children: "Three vessels are at sea." },
  { key: "laid", label: "Laid up", children: "Dry dock until spring.", forceRender: true },
];
const decks = [{ key: "car", title: "Car deck", children: [{ key: "ramp", title: "Stern ramp" }] }];
const actions = [
  { key: "print", label: "Print manifest" },
  { key: "radio", label: "Radio the bridge" },
];

export default function render(main) {
  createRoot(main).render(
    <Flex vertical gap={12}>
      <Tabs items={tabs} />
      <Flex gap={24} align="start">
        <Statistic title="Carried this week" value={4821} />
        <Tag color="green">On time</Tag>
        <Select aria-label="Port" defaultValue="Bergen" options={ports.map((value) => ({ value }))} />
        <Segmented options={["Daily", "Monthly"]} />
        <Tree treeData={decks} defaultExpandAll />
        <Dropdown open menu={{ items: actions }}>
          <Button>Orders</Button>
        </Dropdown>
      </Flex>
      <Descriptions
        items={[
          { label: "Master", children: "Ingrid Holm" },
          { label: "Flag", children: "Norway" },
        ]}
      />
      <Table size="small" rowKey="code" columns={columns} dataSource={sailings} pagination={{ pageSize: 5 }} />
    </Flex>,
  );
}
