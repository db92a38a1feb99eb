import './no-eval';
import { createRoot } from 'react-dom/client';
import { Studio } from './Studio';
import { openStudio } from './selection';
import './ui/theme.css';

createRoot(document.getElementById('root')!).render(<Studio />);
void openStudio();
