unit TextFiles;

{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}

interface

function ReadText(const AFileName: string): string;

implementation

uses
  Classes;

function ReadText(const AFileName: string): string;
var
  Lines: TStringList;
begin
  Lines := TStringList.Create;
  try
    Lines.LoadFromFile(AFileName);
    Result := Lines.Text;
  finally
    Lines.Free;
  end;
end;

end.
