import * as Mui from "@mui/material";
import { createRoot } from "react-dom/client";

export default function render(main) {
  createRoot(main).render(
    <>
      <Mui.Typography variant="h4">Crew roster</Mui.Typography>
      <Mui.Dialog open={false} keepMounted>
        <Mui.DialogTitle>Closed payroll dialog</Mui.DialogTitle>
      </Mui.Dialog>
      <Mui.Dialog open>
        <Mui.DialogTitle>Swap this shift?</Mui.DialogTitle>
        <Mui.DialogContent>
          <Mui.DialogContentText>
            The mate must <em>agree</em> before Friday.
          </Mui.DialogContentText>
          <Mui.RadioGroup defaultValue="early">
            <Mui.FormControlLabel value="early" control={<Mui.Radio />} label="Early watch" />
            <Mui.FormControlLabel value="late" control={<Mui.Radio />} label="Late watch" />
          </Mui.RadioGroup>
          <Mui.TextField label="Message" defaultValue="Dentist at nine" margin="normal" />
        </Mui.DialogContent>
        <Mui.DialogActions>
          <Mui.Button>Never mind</Mui.Button>
          <Mui.Button disabled>Ask</Mui.Button>
        </Mui.DialogActions>
      </Mui.Dialog>
    </>,
  );
}
