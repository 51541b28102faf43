// The exceptions that Davit raises.
unit Davit.Errors;

{$I davit.inc}

interface

uses
  SysUtils, Davit.Raw;

type
  EDavitError = class(Exception)
  private
    FCode: TDavitCode;
    FDriverCode: Integer;
  public
    constructor Create(ACode: TDavitCode; const AMessage: string; ADriverCode: Integer = 0);
    property Code: TDavitCode read FCode;
    // A CUresult, or 0 if the failure was not the driver's.
    property DriverCode: Integer read FDriverCode;
  end;

  // Memory ran out, even after waiting and trimming.
  EDavitOutOfMemory = class(EDavitError);
  // No device answers to the request.
  EDavitUnavailable = class(EDavitError);
  // The library is missing or too old.
  EDavitLibraryError = class(EDavitUnavailable);

// Frees the error that a raw call returned, and raises it. Does nothing for nil.
procedure DavitCheck(AError: PDavitError);

implementation

uses
  Davit.Marshal;

constructor EDavitError.Create(ACode: TDavitCode; const AMessage: string; ADriverCode: Integer);
begin
  inherited Create(AMessage);
  FCode := ACode;
  FDriverCode := ADriverCode;
end;

procedure RaiseError(AError: PDavitError);
var
  Code: TDavitCode;
  DriverCode: Integer;
  Text: string;
begin
  try
    Code := davit_error_code(AError);
    DriverCode := davit_error_driver_code(AError);
    Text := FromUtf8(davit_error_message(AError));
  finally
    davit_error_free(AError);
  end;
  case Code of
    TDavitCode.OutOfMemory: raise EDavitOutOfMemory.Create(Code, Text, DriverCode);
    TDavitCode.Unavailable: raise EDavitUnavailable.Create(Code, Text, DriverCode);
  else
    raise EDavitError.Create(Code, Text, DriverCode);
  end;
end;

procedure DavitCheck(AError: PDavitError);
begin
  if AError <> nil then
    RaiseError(AError);
end;

end.
