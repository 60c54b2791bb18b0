import * as Mui from "@mui/material";
import { createRoot } from "react-dom/client";
import { sailings } from "../fleet.js";

export default function render(main) {
  createRoot(main).render(
    <Mui.Stack spacing={2}>
      <Mui.Tabs value={0}>
        <Mui.Tab label="Timetable" />
        <Mui.Tab label="Cabins" />
      </Mui.Tabs>
      <Mui.Stepper activeStep={1}>
        {["Route", "Travellers", "Payment"].map((step) => (
          <Mui.Step key={step}>
            <Mui.StepLabel>{step}</Mui.StepLabel>
          </Mui.Step>
        ))}
      </Mui.Stepper>
      <Mui.Alert severity="info">
        Boarding closes <strong>twenty</strong> minutes early.
      </Mui.Alert>
      <Mui.Stack direction="row" spacing={3}>
        <Mui.TextField label="Surname" defaultValue="Okafor" helperText="As in the passport" />
        <Mui.TextField select label="Deck" value="upper">
          <Mui.MenuItem value="upper">Upper saloon</Mui.MenuItem>
        </Mui.TextField>
        <Mui.FormControlLabel control={<Mui.Switch defaultChecked />} label="Breakfast" />
        <Mui.Badge badgeContent={7} color="primary">
          <Mui.Chip label="Offers" onClick={() => {}} />
        </Mui.Badge>
      </Mui.Stack>
      <Mui.Accordion>
        <Mui.AccordionSummary>Small print</Mui.AccordionSummary>
        <Mui.AccordionDetails>Folded liability clause</Mui.AccordionDetails>
      </Mui.Accordion>
      <Mui.Table size="small">
        <Mui.TableBody>
          {sailings.slice(0, 4).map(({ code, boat, port }) => (
            <Mui.TableRow key={code}>
              <Mui.TableCell>{code}</Mui.TableCell>
              <Mui.TableCell>{boat}</Mui.TableCell>
              <Mui.TableCell>{port}</Mui.TableCell>
            </Mui.TableRow>
          ))}
        </Mui.TableBody>
      </Mui.Table>
      <Mui.Pagination count={5} />
    </Mui.Stack>,
  );
}
